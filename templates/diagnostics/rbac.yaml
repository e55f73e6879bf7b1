$with: { name: network-diagnostics }
$include: shared/account.yaml
---
$with: { name: network-diagnostics }
$include: shared/role.yaml
rules:
  - apiGroups: [controlplane.operator.openshift.io]
    resources: [podnetworkconnectivitychecks]
    verbs: [list, watch]
  - apiGroups: [controlplane.operator.openshift.io]
    resources: [podnetworkconnectivitychecks/status]
    verbs: [patch]
  - apiGroups: ['']
    resources: [events]
    verbs: [get, create]
  # For the client certificate that a check may name.
  - apiGroups: ['']
    resources: [secrets]
    verbs: [get]
---
$with: { name: network-diagnostics, role: network-diagnostics, account: network-diagnostics }
$include: shared/binding.yaml
