# Whoever may view or edit a namespace may do the same with its user-defined networks.
$for: |-
  role in [
    {name: "viewer", joins: "view", verbs: ["get", "list", "watch"]},
    {name: "editor", joins: "edit", verbs: ["create", "update", "patch", "delete"]},
  ]
$with: { name: 'openshift-ovn-kubernetes-udn-${{ role.name }}' }
$include: shared/cluster-role.yaml
metadata:
  labels:
    rbac.authorization.k8s.io/aggregate-to-${{ role.joins }}: 'true'
rules:
  - { apiGroups: [k8s.ovn.org], resources: [userdefinednetworks], verbs: '${{ role.verbs }}' }
---
# OpenShift's cluster-reader takes this in. Elsewhere, bind it yourself.
$with: { name: openshift-ovn-kubernetes-cluster-reader }
$include: shared/cluster-role.yaml
metadata:
  labels:
    rbac.authorization.k8s.io/aggregate-to-cluster-reader: 'true'
rules:
  - $include: ovn/_read-rules.yaml
  - apiGroups: [network.operator.openshift.io]
    resources: [egressrouters]
    verbs: [get, list, watch]
