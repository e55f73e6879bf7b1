$with: { name: '${{ namespace }}' }
$include: shared/namespace.yaml
---
$with: { name: routed }
$include: shared/account.yaml
---
$with: { name: netrule-routed }
$include: shared/cluster-role.yaml
rules:
  - apiGroups: ['']
    resources: [nodes]
    verbs: [list, watch]
---
$with: { name: netrule-routed, role: netrule-routed, account: routed }
$include: shared/cluster-binding.yaml
