ruleset: ovn.overlay
extends: ../base.yaml

cases:
  a migration starts:
    applied: { .mtu: 1400 }
    config:
      .mtu: 1400
      spec.migration.mtu: &up { network: { from: 1400, to: 8900 }, machine: { to: 9000 } }
    fires: []
    expressed: { .mtu: 8900 }

  it starts from the cluster's MTU:
    applied: { .mtu: 1300 }
    config: { spec.migration.mtu: *up }
    verdict: rejected
    fires: startsFromApplied

  the target is an MTU:
    applied: { .mtu: 1400 }
    config: { spec.migration.mtu: *up, spec.migration.mtu.network.to: 500 }
    verdict: rejected
    fires: targetRange

  the hosts' target carries the tunnel:
    applied: { .mtu: 1400 }
    config: { spec.migration.mtu: *up, spec.migration.mtu.machine.to: 8999 }
    verdict: rejected
    fires: targetFits

  mtu is one of its ends:
    applied: { .mtu: 1400 }
    config: { .mtu: 1350, spec.migration.mtu: *up }
    verdict: rejected
    fires: mtuMeanwhile

  it ends once the hosts have grown:
    applied: &midway { .mtu: 8900, spec.migration.mtu: *up }
    facts: { hostMTU: 9000 }
    fires: ovn.overlay.ending.revertEnds
    expressed: { .mtu: 8900 }

  and not before:
    applied: *midway
    verdict: rejected
    fires: [hostsHaveRoom, ovn.overlay.ending.revertEnds]

  removing it is no way back:
    applied: *midway
    config: { .mtu: 1400 }
    verdict: rejected
    fires: mtu

  a migration back is:
    applied: *midway
    config: { spec.migration.mtu: { network: { from: 8900, to: 1400 }, machine: { to: 1500 } } }
    fires: []

  a second one cannot skip the wait for the hosts:
    applied: *midway
    config: { spec.migration.mtu: { network: { from: 8900, to: 8800 }, machine: { to: 9000 } } }
    verdict: rejected
    fires: hostsHaveRoom

  IPv6 waits for the MTU that it needs:
    applied: { .mtu: 1200 }
    config:
      spec.clusterNetwork: [{ cidr: 10.128.0.0/14, hostPrefix: 23 }, { cidr: 'fd01::/48', hostPrefix: 64 }]
      spec.serviceNetwork: [172.30.0.0/16, 'fd02::/112']
      spec.migration.mtu: { network: { from: 1200, to: 1400 }, machine: { to: 1500 } }
    verdict: rejected
    fires: routesCarryIPv6

  and need not wait where both ends have it:
    applied: { .mtu: 1280 }
    config:
      spec.clusterNetwork: [{ cidr: 10.128.0.0/14, hostPrefix: 23 }, { cidr: 'fd01::/48', hostPrefix: 64 }]
      spec.serviceNetwork: [172.30.0.0/16, 'fd02::/112']
      spec.migration.mtu: { network: { from: 1280, to: 1400 }, machine: { to: 1500 } }
    fires: []

  reverting the edit that began a migration ends it:
    applied: { spec.migration.mtu: *up }
    facts: { hostMTU: 9000 }
    fires: { ending.revertEnds: it does not go back to 1400 }
    expressed: { .mtu: 8900 }
