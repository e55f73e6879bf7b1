$include: addons/common/namespace.yaml
---
$with: { name: kubemacpool-sa, namespace: '${{ facts.operandNamespace }}' }
$include: shared/account.yaml
---
$with: { name: kubemacpool-manager-role }
$include: shared/cluster-role.yaml
rules:
  - apiGroups: ['']
    resources: [pods, namespaces]
    verbs: [get, list, watch]
  - apiGroups: ['']
    resources: [configmaps]
    verbs: [get, list, watch, delete]
  - apiGroups: ['']
    resources: [events]
    verbs: [create, patch]
  - apiGroups: [kubevirt.io]
    resources: [virtualmachines]
    verbs: [get, list, watch, update]
  - apiGroups: [kubevirt.io]
    resources: [virtualmachineinstances]
    verbs: [get, list, watch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get]
  - $include: addons/common/cert-manager-rules.yaml
  - $include: shared/reviews-rules.yaml
---
$with:
  name: kubemacpool-manager-rolebinding
  role: kubemacpool-manager-role
  account: kubemacpool-sa
  namespace: ${{ facts.operandNamespace }}
$include: shared/cluster-binding.yaml
