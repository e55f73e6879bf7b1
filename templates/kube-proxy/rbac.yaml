$with: { name: '${{ namespace }}' }
$include: shared/namespace.yaml
---
$include: shared/default-deny.yaml
---
$with: { name: openshift-kube-proxy }
$include: shared/account.yaml
---
$with: { name: openshift-kube-proxy }
$include: shared/cluster-role.yaml
rules:
  - apiGroups: ['']
    resources: [nodes, services, endpoints]
    verbs: [get, list, watch]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [get, list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [servicecidrs]
    verbs: [get, list, watch]
  - $include: shared/events-rule.yaml
  - $include: shared/reviews-rules.yaml
---
$with: { name: openshift-kube-proxy, role: openshift-kube-proxy, account: openshift-kube-proxy }
$include: shared/cluster-binding.yaml
