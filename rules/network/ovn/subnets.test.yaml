extends: ../base.yaml

cases:
  only the cluster's families get subnets:
    fires: []
    expressed:
      .ipv4: { internalJoinSubnet: 100.64.0.0/16, internalTransitSwitchSubnet: 100.88.0.0/16 }
      .gatewayConfig.ipv4.internalMasqueradeSubnet: 169.254.0.0/17
      .ipv6: null
      .gatewayConfig.ipv6: null

  a cluster that never chose a masquerade subnet keeps OVN's:
    applied: {}
    facts:
      workloads:
        DaemonSet.apps openshift-ovn-kubernetes/ovnkube-node:
          { annotations: {}, rolledOut: true, hung: false, desired: 3, updated: 3, available: 3 }
    expressed: { .gatewayConfig.ipv4.internalMasqueradeSubnet: 169.254.169.0/29 }

  the older name still works:
    config: { .v4InternalSubnet: 100.99.0.0/16 }
    fires: []
    expressed: { .ipv4.internalJoinSubnet: 100.99.0.0/16 }

  the two names must agree:
    config: { .v4InternalSubnet: 100.99.0.0/16, .ipv4.internalJoinSubnet: 100.98.0.0/16 }
    verdict: rejected
    fires: ipv4.joinNamesAgree

  a pool on a default subnet:
    config: { spec.serviceNetwork: [100.88.0.0/16] }
    verdict: rejected
    fires: ipv4.transit.apart

  two subnets on each other:
    config: { .gatewayConfig.ipv4.internalMasqueradeSubnet: 100.64.0.0/24 }
    verdict: rejected
    fires: masqueradeV4.apart

  the wrong family:
    config: { .ipv4.internalJoinSubnet: 'fd98::/64' }
    verdict: rejected
    fires: { ipv4.join.family: not an IPv4 subnet }

  a family that the cluster lacks:
    config: { .ipv6.internalJoinSubnet: 'fd98::/64' }
    verdict: rejected
    fires: { ipv6.join.family: does not use }

  an address for each of 512 nodes:
    config: { .ipv4.internalJoinSubnet: 100.99.0.0/23 }
    verdict: rejected
    fires: ipv4.join.size

  addresses that hosts do not route:
    config: { .ipv4.internalTransitSwitchSubnet: 0.1.0.0/16 }
    verdict: rejected
    fires: ipv4.transit.routable

  a smaller masquerade subnet may be too small for user-defined networks:
    applied: {}
    config: { .gatewayConfig.ipv4.internalMasqueradeSubnet: 169.254.169.0/29 }
    fires: [masqueradeV4.masqueradeShrinks, masqueradeV4.moved]
