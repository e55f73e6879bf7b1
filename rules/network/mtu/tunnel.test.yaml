ruleset: ovn.overlay
extends: ../base.yaml

cases:
  the default fits the hosts:
    facts: { hostMTU: 9000 }
    fires: []
    expressed: { .mtu: 8900 }

  it stays when the hosts grow:
    applied: { .mtu: 1400 }
    facts: { hostMTU: 9000 }
    fires: []
    expressed: { .mtu: 1400 }

  below IPv4's minimum:
    config: { .mtu: 575 }
    verdict: rejected
    fires: mtuRange

  below IPv6's minimum:
    config:
      spec.clusterNetwork: [{ cidr: 'fd01::/48', hostPrefix: 64 }]
      spec.serviceNetwork: ['fd02::/112']
      .mtu: 1279
    verdict: rejected
    fires: mtuForIPv6

  too large for the hosts:
    config: { .mtu: 1401 }
    verdict: accepted
    fires: mtuFitsHosts

  it changes only by a migration:
    applied: { .mtu: 1400 }
    config: { .mtu: 1300 }
    verdict: rejected
    fires: { mtu: without a migration }
