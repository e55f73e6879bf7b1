extends: ../base.yaml

cases:
  a second family is added:
    applied: {}
    config: &dual
      spec.clusterNetwork: [&v4 { cidr: 10.128.0.0/14, hostPrefix: 23 }, &v6 { cidr: 'fd01::/48', hostPrefix: 64 }]
      spec.serviceNetwork: [172.30.0.0/16, 'fd02::/112']
    fires: []

  and dropped:
    applied: *dual
    fires: []

  not in a cloud:
    applied: {}
    config: *dual
    facts: { platform: AWS }
    verdict: rejected
    fires: dualStackPlatform

  the first family stays:
    applied: *dual
    config: { spec.clusterNetwork: [*v6], spec.serviceNetwork: ['fd02::/112'] }
    verdict: rejected
    fires: [servicePool, conversion]

  one change of addressing at a time:
    applied: {}
    config:
      spec.clusterNetwork: [&wider { cidr: 10.128.0.0/13, hostPrefix: 23 }, *v6]
      spec.serviceNetwork: [172.30.0.0/16, 'fd02::/112']
    verdict: rejected
    fires: conversion

  the Service pool cannot even grow:
    applied: {}
    config: { spec.serviceNetwork: [172.30.0.0/15] }
    verdict: rejected
    fires: servicePool

  a pod pool is widened:
    applied: {}
    config: { spec.clusterNetwork: [*wider] }
    fires: []

  only on OVN:
    applied: { spec.defaultNetwork.type: OpenShiftSDN }
    config: { spec.defaultNetwork.type: OpenShiftSDN, spec.clusterNetwork: [*wider] }
    verdict: rejected
    fires: [widenOnOvn, provider.sdnRetired]

  it is not narrowed:
    applied: { spec.clusterNetwork: [*wider] }
    verdict: rejected
    fires: widenOnly

  nor is one added:
    applied: {}
    config: { spec.clusterNetwork: [*v4, &more { cidr: 10.132.0.0/14, hostPrefix: 23 }] }
    verdict: rejected
    fires: widenOnly

  reordering is no change:
    applied: { spec.clusterNetwork: [*v4, *more] }
    config: { spec.clusterNetwork: [*more, *v4] }
    fires: []

  a provider that cannot gain a family:
    applied: { spec.defaultNetwork.type: OpenShiftSDN }
    config:
      spec.defaultNetwork.type: OpenShiftSDN
      spec.clusterNetwork: [{ cidr: 10.128.0.0/14, hostPrefix: 23 }, { cidr: 'fd01::/48', hostPrefix: 64 }]
      spec.serviceNetwork: [172.30.0.0/16, 'fd02::/112']
    verdict: rejected
    fires: [providerFamilies, sdn.ipv4Only, provider.sdnRetired]
