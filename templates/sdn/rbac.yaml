$for: account in ["sdn", "sdn-controller"]
$do:
  - $with: { name: '${{ account }}' }
    $include: shared/account.yaml
  - $with: { name: 'openshift-${{ account }}', role: 'openshift-${{ account }}' }
    $include: shared/cluster-binding.yaml
---
$with: { name: openshift-sdn }
$include: shared/cluster-role.yaml
rules:
  - apiGroups: [network.openshift.io]
    resources: [clusternetworks, egressnetworkpolicies, hostsubnets, netnamespaces]
    verbs: [get, list, watch]
  - apiGroups: ['']
    resources: [namespaces, nodes, pods, services, endpoints]
    verbs: [get, list, watch]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [get, list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [get, list, watch]
  - $include: shared/events-rule.yaml
  - $include: shared/reviews-rules.yaml
---
$with: { name: openshift-sdn-controller }
$include: shared/cluster-role.yaml
rules:
  - apiGroups: [network.openshift.io]
    resources: [clusternetworks, egressnetworkpolicies, hostsubnets, netnamespaces]
    verbs: [get, list, watch, create, patch, update, delete]
  - apiGroups: ['']
    resources: [namespaces, nodes]
    verbs: [get, list, watch]
  - apiGroups: ['']
    resources: [nodes/status]
    verbs: [patch, update]
  - $include: shared/reviews-rules.yaml
---
$with: { name: openshift-sdn-controller-leaderelection }
$include: shared/role.yaml
rules:
  - apiGroups: ['']
    resources: [configmaps]
    verbs: [create, get, patch, update]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create, get, patch, update]
  - $include: shared/events-rule.yaml
---
$with:
  name: openshift-sdn-controller-leaderelection
  role: openshift-sdn-controller-leaderelection
  account: sdn-controller
$include: shared/binding.yaml
