base:
  .machineNetwork: [{ cidr: 192.0.2.0/24 }]

cases:
  IPv6 with a /64 for each node:
    config:
      {
        .machineNetwork: [{ cidr: '2001:db8::/64' }],
        .clusterNetwork: [{ cidr: 'fd01::/48', hostPrefix: 64 }],
        .serviceNetwork: ['fd02::/112'],
      }
    fires: []

  and with any other:
    config:
      {
        .machineNetwork: [{ cidr: '2001:db8::/64' }],
        .clusterNetwork: [{ cidr: 'fd01::/48', hostPrefix: 56 }],
        .serviceNetwork: ['fd02::/112'],
      }
    verdict: rejected
    fires: ipv6NodeSubnet

  nodes inside a default pool:
    config: { .machineNetwork: [{ cidr: 10.0.0.0/8 }] }
    verdict: rejected
    fires: machinesApart

  host bits:
    config: { .machineNetwork: [{ cidr: 192.0.2.1/24 }], .serviceNetwork: [172.30.0.1/16] }
    verdict: rejected
    fires: [machines.hostBits, services.hostBits]

  unequal node subnets:
    config: { .clusterNetwork: [{ cidr: 10.128.0.0/14, hostPrefix: 23 }, { cidr: 10.132.0.0/14, hostPrefix: 24 }] }
    verdict: rejected
    fires: equalHostPrefixes

  the machine network has a default:
    config: { .machineNetwork: null, .serviceNetwork: [10.0.128.0/20] }
    verdict: rejected
    fires: { machinesApart: 10.0.0.0/16 }

  machine networks cannot overlap:
    config: { .machineNetwork: [{ cidr: 192.0.2.0/24 }, { cidr: 192.0.2.128/25 }] }
    verdict: rejected
    fires: machinesDisjoint

  a range needs an address:
    config: { .machineNetwork: [{ cidr: 0.0.0.0/8 }] }
    verdict: rejected
    fires: machines.specified

  a Service pool that is too large, and over Docker's bridge:
    config: { .serviceNetwork: [172.0.0.0/11] }
    verdict: rejected
    fires: [serviceSize, services.dockerBridge]

  Kuryr is refused:
    config: { .networkType: Kuryr }
    verdict: rejected
    fires: kuryr

  dual stack on dual-stack machines:
    config:
      .machineNetwork: [{ cidr: 192.0.2.0/24 }, { cidr: '2001:db8::/64' }]
      .clusterNetwork: [{ cidr: 10.128.0.0/14, hostPrefix: 23 }, { cidr: 'fd01::/48', hostPrefix: 64 }]
      .serviceNetwork: [172.30.0.0/16, 'fd02::/112']
    fires: []

  dual stack on IPv4 machines, with IPv6 first:
    config:
      .clusterNetwork: [{ cidr: 10.128.0.0/14, hostPrefix: 23 }, { cidr: 'fd01::/48', hostPrefix: 64 }]
      .serviceNetwork: ['fd02::/112', 172.30.0.0/16]
    verdict: rejected
    fires: [machineFamilies, ipv4First]

  dual-stack machines with IPv4 pools:
    config: { .machineNetwork: [{ cidr: 192.0.2.0/24 }, { cidr: '2001:db8::/64' }] }
    fires: poolFamilies

  IPv6 alone in a cloud:
    config:
      spec.platform: { gcp: {} }
      .machineNetwork: [{ cidr: '2001:db8::/64' }]
      .clusterNetwork: [{ cidr: 'fd01::/48', hostPrefix: 64 }]
      .serviceNetwork: ['fd02::/112']
    verdict: rejected
    fires: ipv6Platform
