# ovnkube does not come up until it can watch the kinds of every feature that is on.
$with: { kind: EgressIP, plural: egressips, scope: Cluster, status: false }
$include: ovn/_crd.yaml
spec:
  names: { shortNames: [eip] }
---
$with: { kind: EgressFirewall, plural: egressfirewalls, scope: Namespaced, status: true }
$include: ovn/_crd.yaml
---
$with: { kind: EgressQoS, plural: egressqoses, scope: Namespaced, status: true }
$include: ovn/_crd.yaml
---
$with: { kind: EgressService, plural: egressservices, scope: Namespaced, status: true }
$include: ovn/_crd.yaml
---
$with: { kind: AdminPolicyBasedExternalRoute, plural: adminpolicybasedexternalroutes, scope: Cluster, status: true }
$include: ovn/_crd.yaml
spec:
  names: { shortNames: [apbexternalroute] }
---
$with: { kind: UserDefinedNetwork, plural: userdefinednetworks, scope: Namespaced, status: true }
$include: ovn/_crd.yaml
---
$with: { kind: ClusterUserDefinedNetwork, plural: clusteruserdefinednetworks, scope: Cluster, status: true }
$include: ovn/_crd.yaml
---
$with: { kind: AdminNetworkPolicy, plural: adminnetworkpolicies, shortName: anp }
$include: ovn/_policy-crd.yaml
---
$with: { kind: BaselineAdminNetworkPolicy, plural: baselineadminnetworkpolicies, shortName: banp }
$include: ovn/_policy-crd.yaml
---
$include: shared/network-attachment-crd.yaml
---
$include: shared/ipam-claim-crd.yaml
---
$if: ovn.configFile.multiNetworkPolicy
$include: shared/multi-network-policy-crd.yaml
