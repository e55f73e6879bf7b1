$include: addons/common/namespace.yaml
---
$with: { name: '${{ manager }}', namespace: '${{ facts.operandNamespace }}' }
$include: shared/account.yaml
---
$with: { name: kubevirt-ipam-controller-manager-role }
$include: shared/cluster-role.yaml
rules:
  - apiGroups: ['']
    resources: [pods]
    verbs: [get, list, watch]
  - apiGroups: [kubevirt.io]
    resources: [virtualmachines, virtualmachineinstances]
    verbs: [get, list, watch]
  - apiGroups: [kubevirt.io]
    resources: [virtualmachines/finalizers, virtualmachineinstances/finalizers]
    verbs: [update]
  - apiGroups: [k8s.cni.cncf.io]
    resources: [network-attachment-definitions]
    verbs: [get, list, watch]
  - apiGroups: [k8s.cni.cncf.io]
    resources: [ipamclaims]
    verbs: [get, list, watch, create, update]
---
$with:
  name: kubevirt-ipam-controller-manager-rolebinding
  role: kubevirt-ipam-controller-manager-role
  account: ${{ manager }}
  namespace: ${{ facts.operandNamespace }}
$include: shared/cluster-binding.yaml
---
$with: { name: kubevirt-ipam-controller-leader-election-role, namespace: '${{ facts.operandNamespace }}' }
$include: shared/role.yaml
rules:
  - $include: addons/common/leader-rules.yaml
---
$with:
  name: kubevirt-ipam-controller-leader-election-rolebinding
  role: kubevirt-ipam-controller-leader-election-role
  account: ${{ manager }}
  namespace: ${{ facts.operandNamespace }}
$include: shared/binding.yaml
