$with: { name: multus }
$include: shared/account.yaml
---
$include: multus/common/cluster-role.yaml
---
$with: { name: multus-non-identity-enabled, role: multus, account: multus }
$include: shared/cluster-binding.yaml
---
$with: { account: multus }
$include: shared/own-node-policy.yaml
---
# The administrator of a namespace may see its definitions, but not write them: a definition can reach the hosts.
$with: { name: net-attach-def-project }
$include: shared/cluster-role.yaml
metadata:
  labels:
    rbac.authorization.k8s.io/aggregate-to-admin: 'true'
rules:
  - apiGroups: [k8s.cni.cncf.io]
    resources: [network-attachment-definitions]
    verbs: [get, list, watch]
