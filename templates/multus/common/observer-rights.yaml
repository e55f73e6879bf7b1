# An account that watches pods and definitions, and serves metrics. With: account, namespace, role, binding.
- $with: { name: '${{ account }}' }
  $include: shared/account.yaml
- $with: { name: '${{ role }}' }
  $include: shared/cluster-role.yaml
  rules:
    - apiGroups: [k8s.cni.cncf.io]
      resources: [network-attachment-definitions]
      verbs: [get, list, watch]
    - apiGroups: ['']
      resources: [pods]
      verbs: [get, list, watch]
    - $include: shared/reviews-rules.yaml
- $with: { name: '${{ binding }}' }
  $include: shared/cluster-binding.yaml
