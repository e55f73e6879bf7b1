# What both the nodes and the control plane may do.
- apiGroups: ['']
  resources: [namespaces, nodes, pods, services, endpoints]
  verbs: [get, list, watch]
- apiGroups: ['']
  resources: [nodes/status, pods/status]
  verbs: [patch, update]
- apiGroups: [discovery.k8s.io]
  resources: [endpointslices]
  verbs: [get, list, watch]
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: [get, list, watch]
- $include: ovn/_read-rules.yaml
- apiGroups: [k8s.ovn.org]
  resources: [adminpolicybasedexternalroutes/status, egressfirewalls/status, egressqoses/status]
  verbs: [patch, update]
- apiGroups: [policy.networking.k8s.io]
  resources: [adminnetworkpolicies/status, baselineadminnetworkpolicies/status]
  verbs: [patch, update]
- apiGroups: [k8s.cni.cncf.io]
  resources: [multi-networkpolicies, ipamclaims]
  verbs: [get, list, watch]
- apiGroups: [k8s.cni.cncf.io]
  resources: [ipamclaims/status]
  verbs: [patch, update]
- $include: shared/events-rule.yaml
- $include: shared/reviews-rules.yaml
- $include: shared/privileged-rule.yaml
