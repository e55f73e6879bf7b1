# ovnkube does not come up until it can watch the kinds of every feature that is on.
$with: { kind: EgressIP, plural: egressips, scope: Cluster, status: false }
$include: ovn/_crd.yaml
spec:
  names: { shortNames: [eip] }
  versions:
    - $include: ovn/_crd-version.yaml
      schema: { openAPIV3Schema: { $include: schemas/egress-ip.yaml } }
      additionalPrinterColumns:
        - { name: EgressIPs, type: string, jsonPath: '.spec.egressIPs[*]' }
        - { name: Assigned Node, type: string, jsonPath: '.status.items[*].node' }
        - { name: Assigned EgressIPs, type: string, jsonPath: '.status.items[*].egressIP' }
---
$with: { kind: EgressFirewall, plural: egressfirewalls, scope: Namespaced, status: true }
$include: ovn/_crd.yaml
spec:
  versions:
    - $include: ovn/_crd-version.yaml
      schema: { openAPIV3Schema: { $include: schemas/egress-firewall.yaml } }
      additionalPrinterColumns:
        - { name: Status, type: string, jsonPath: .status.status }
---
$with: { kind: EgressQoS, plural: egressqoses, scope: Namespaced, status: true }
$include: ovn/_crd.yaml
spec:
  versions:
    - $include: ovn/_crd-version.yaml
      schema: { openAPIV3Schema: { $include: schemas/egress-qos.yaml } }
      additionalPrinterColumns:
        - { name: Status, type: string, jsonPath: .status.status }
---
$with: { kind: EgressService, plural: egressservices, scope: Namespaced, status: true }
$include: ovn/_crd.yaml
spec:
  versions:
    - $include: ovn/_crd-version.yaml
      schema: { openAPIV3Schema: { $include: schemas/egress-service.yaml } }
      additionalPrinterColumns:
        - { name: Assigned Host, type: string, jsonPath: .status.host }
---
$with: { kind: AdminPolicyBasedExternalRoute, plural: adminpolicybasedexternalroutes, scope: Cluster, status: true }
$include: ovn/_crd.yaml
spec:
  names: { shortNames: [apbexternalroute] }
  versions:
    - $include: ovn/_crd-version.yaml
      schema: { openAPIV3Schema: { $include: schemas/external-route.yaml } }
      additionalPrinterColumns:
        - { name: Status, type: string, jsonPath: .status.status }
---
$with: { kind: UserDefinedNetwork, plural: userdefinednetworks, scope: Namespaced, status: true }
$include: ovn/_crd.yaml
spec:
  names: { shortNames: [udn] }
  versions:
    - $include: ovn/_crd-version.yaml
      schema: { openAPIV3Schema: { $include: schemas/user-defined-network.yaml } }
---
$with: { kind: ClusterUserDefinedNetwork, plural: clusteruserdefinednetworks, scope: Cluster, status: true }
$include: ovn/_crd.yaml
spec:
  names: { shortNames: [cudn] }
  versions:
    - $include: ovn/_crd-version.yaml
      schema: { openAPIV3Schema: { $include: schemas/cluster-user-defined-network.yaml } }
---
$with: { kind: RouteAdvertisements, plural: routeadvertisements, scope: Cluster, status: true }
$if: ovn.transport.advertising
$include: ovn/_crd.yaml
spec:
  names: { shortNames: [ra] }
  versions:
    - $include: ovn/_crd-version.yaml
      schema: { openAPIV3Schema: { $include: schemas/route-advertisements.yaml } }
      additionalPrinterColumns:
        - { name: Status, type: string, jsonPath: .status.status }
---
$with: { kind: AdminNetworkPolicy, plural: adminnetworkpolicies, shortName: anp, baseline: false }
$include: ovn/_policy-crd.yaml
---
$with: { kind: BaselineAdminNetworkPolicy, plural: baselineadminnetworkpolicies, shortName: banp, baseline: true }
$include: ovn/_policy-crd.yaml
---
$include: shared/network-attachment-crd.yaml
---
$include: shared/ipam-claim-crd.yaml
---
$if: ovn.configFile.multiNetworkPolicy
$include: shared/multi-network-policy-crd.yaml
