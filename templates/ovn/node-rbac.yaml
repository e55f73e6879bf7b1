$with: { account: ovn-kubernetes-node, role: openshift-ovn-kubernetes-node-limited }
$include: shared/bound-account.yaml
---
$with: { account: ovn-kubernetes-node }
$include: shared/own-node-policy.yaml
---
$with: { name: openshift-ovn-kubernetes-node-limited }
$include: shared/cluster-role.yaml
rules:
  - $include: ovn/_common-rules.yaml
  - apiGroups: ['']
    resources: [namespaces/status]
    verbs: [patch, update]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [get, list, watch]
  # For the IPsec pods, which share this account. Pods of upstream's also read Network.
  - apiGroups: [certificates.k8s.io]
    resources: [certificatesigningrequests]
    verbs: [create, get, list, watch]
  - apiGroups: [operator.openshift.io]
    resources: [networks]
    verbs: [get, list, watch]
---
$with: { name: openshift-ovn-kubernetes-node-limited }
$include: shared/role.yaml
rules:
  - apiGroups: ['']
    resources: [configmaps]
    verbs: [get, list, watch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create, get, list, update]
