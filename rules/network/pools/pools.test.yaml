extends: ../base.yaml

cases:
  both families:
    config:
      .clusterNetwork: [{ cidr: 10.128.0.0/14, hostPrefix: 23 }, { cidr: 'fd01::/48', hostPrefix: 64 }]
      .serviceNetwork: [172.30.0.0/16, 'fd02::/112']
    fires: []

  OVN needs a hostPrefix:
    config: { .clusterNetwork: [{ cidr: 10.128.0.0/14 }] }
    verdict: rejected
    fires: hostPrefixGiven

  a third party does not:
    config: { .clusterNetwork: [{ cidr: 10.128.0.0/14 }], .defaultNetwork.type: Calico }
    fires: []

  a node's subnet lies in the pool:
    config: { .clusterNetwork: [{ cidr: 10.128.0.0/14, hostPrefix: 13 }] }
    verdict: rejected
    fires: hostPrefixFits

  one Service pool of each family:
    config: { .serviceNetwork: [172.30.0.0/16, 172.31.0.0/16] }
    verdict: rejected
    fires: oneServicePoolPerFamily

  pods and Services have the same families:
    config: { .serviceNetwork: ['fd02::/112'] }
    verdict: rejected
    fires: sameFamilies

  pools do not overlap:
    config: { .serviceNetwork: [10.130.0.0/16] }
    verdict: rejected
    fires: { apart: 10.128.0.0/14 and 10.130.0.0/16 }

  host bits are only pointed out:
    config: { .clusterNetwork: [{ cidr: 10.128.0.1/14, hostPrefix: 23 }], .serviceNetwork: [172.30.0.1/16] }
    verdict: accepted
    fires: [podHostBits, serviceHostBits]

  as is an IPv6 node subnet other than a /64:
    config: { .clusterNetwork: [{ cidr: 'fd01::/48', hostPrefix: 56 }], .serviceNetwork: ['fd02::/112'] }
    verdict: accepted
    fires: ipv6NodeSubnet

  and unequal node subnets:
    config: { .clusterNetwork: [{ cidr: 10.128.0.0/14, hostPrefix: 23 }, { cidr: 10.132.0.0/14, hostPrefix: 24 }] }
    verdict: accepted
    fires: equalHostPrefixes
