base:
  .machineNetwork: [{ cidr: 192.0.2.0/24 }]

cases:
  IPv6 with a /64 for each node:
    config: { .clusterNetwork: [{ cidr: 'fd01::/48', hostPrefix: 64 }], .serviceNetwork: ['fd02::/112'] }
    fires: []

  and with any other:
    config: { .clusterNetwork: [{ cidr: 'fd01::/48', hostPrefix: 56 }], .serviceNetwork: ['fd02::/112'] }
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
