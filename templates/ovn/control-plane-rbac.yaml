$with: { account: ovn-kubernetes-control-plane, role: openshift-ovn-kubernetes-control-plane-limited }
$include: shared/bound-account.yaml
---
$with: { name: openshift-ovn-kubernetes-control-plane-limited }
$include: shared/cluster-role.yaml
rules:
  - $include: ovn/_common-rules.yaml
  - apiGroups: ['']
    resources: [services, services/status, services/finalizers]
    verbs: [patch, update]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [create, update, delete, deletecollection]
  - apiGroups: [k8s.ovn.org]
    resources:
      - egressips
      - egressservices/status
      - userdefinednetworks
      - userdefinednetworks/status
      - userdefinednetworks/finalizers
      - clusteruserdefinednetworks
      - clusteruserdefinednetworks/status
      - clusteruserdefinednetworks/finalizers
    verbs: [patch, update]
  - apiGroups: [k8s.cni.cncf.io]
    resources: [network-attachment-definitions]
    verbs: [create, patch, update, delete]
  - $if: ovn.transport.advertising
    $then:
      - apiGroups: [k8s.ovn.org]
        resources: [routeadvertisements/status]
        verbs: [patch, update]
      - apiGroups: [frrk8s.metallb.io]
        resources: [frrconfigurations]
        verbs: [get, list, watch, create, patch, update, delete]
      - $if: ovn.transport.managed
        apiGroups: [k8s.ovn.org]
        resources: [routeadvertisements]
        verbs: [create, patch, update, delete]
---
$with: { name: openshift-ovn-kubernetes-control-plane-limited }
$include: shared/role.yaml
rules:
  - apiGroups: ['']
    resources: [endpoints]
    verbs: [create, patch, update]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create, get, list, update]
