$with: { name: multus-ancillary-tools }
$include: shared/account.yaml
---
$with: { name: multus-ancillary-tools }
$include: shared/cluster-role.yaml
rules:
  - $include: multus/common/read-rules.yaml
  - apiGroups: [k8s.cni.cncf.io]
    resources: [multi-networkpolicies]
    verbs: [get, list, watch]
---
$with: { name: multus-ancillary-tools, role: multus-ancillary-tools, account: multus-ancillary-tools }
$include: shared/cluster-binding.yaml
---
$with: { name: whereabouts-cni }
$include: shared/cluster-role.yaml
rules:
  - apiGroups: [whereabouts.cni.cncf.io]
    resources: [ippools, overlappingrangeipreservations, nodeslicepools]
    verbs: [get, list, watch, create, update, patch, delete]
  # A pool of node slices is owned by its definitions.
  - apiGroups: [k8s.cni.cncf.io]
    resources: [network-attachment-definitions/finalizers]
    verbs: [update]
---
$with: { name: multus-whereabouts, role: whereabouts-cni, account: multus-ancillary-tools }
$include: shared/cluster-binding.yaml
---
$with: { name: whereabouts-cni }
$include: shared/role.yaml
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, update, patch, delete]
---
$with: { name: multus-whereabouts, role: whereabouts-cni, account: multus-ancillary-tools }
$include: shared/binding.yaml
