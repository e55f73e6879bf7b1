# RBAC rules: read the kinds that configure OVN.
- apiGroups: [k8s.ovn.org]
  resources:
    - adminpolicybasedexternalroutes
    - clusteruserdefinednetworks
    - egressfirewalls
    - egressips
    - egressqoses
    - egressservices
    - { $if: ovn.transport.advertising, $then: routeadvertisements }
    - userdefinednetworks
  verbs: [get, list, watch]
- apiGroups: [policy.networking.k8s.io]
  resources: [adminnetworkpolicies, baselineadminnetworkpolicies]
  verbs: [get, list, watch]
- apiGroups: [k8s.cni.cncf.io]
  resources: [network-attachment-definitions]
  verbs: [get, list, watch]
