base:
  spec.clusterNetwork: [{ cidr: 10.128.0.0/14, hostPrefix: 23 }]
  spec.serviceNetwork: [172.30.0.0/16]
  spec.defaultNetwork.type: Routed
  spec.disableMultiNetwork: true
facts: { hostMTU: 1500 }

cases:
  the defaults:
    config: { spec.disableMultiNetwork: null }
    fires: []
    expressed: { .mode: Direct, .port: 4789, .mtu: 1450, spec.disableMultiNetwork: true, spec.deployKubeProxy: true }

  a tunnel over IPv6 takes more room:
    config:
      spec.clusterNetwork: [{ cidr: 'fd01::/48', hostPrefix: 64 }]
      spec.serviceNetwork: ['fd02::/112']
    expressed: { .mtu: 1430 }

  Multus runs if it is asked for:
    config: { spec.disableMultiNetwork: false }
    expressed: { spec.disableMultiNetwork: false }

  the mode can change:
    applied: {}
    config: { .mode: vxlan }
    fires: []
    expressed: { .mode: VXLAN, .mtu: 1450 }

  the port must be a port:
    config: { .port: 65536 }
    verdict: rejected
    fires: portRange

  the port is frozen:
    applied: {}
    config: { .port: 8472 }
    verdict: rejected
    fires: { port: cannot change }

  the MTU changes only by a migration:
    applied: {}
    config: { .mtu: 1300 }
    verdict: rejected
    fires: mtu

  a migration sets the MTU:
    applied: {}
    config: { spec.migration.mtu: { network: { from: 1450, to: 1300 }, machine: { to: 1500 } } }
    verdict: accepted
    expressed: { .mtu: 1300 }
