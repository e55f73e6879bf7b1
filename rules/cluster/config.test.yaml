extends: base.yaml

cases:
  both families on bare metal:
    config: &dual
      .clusterNetwork: [{ cidr: 10.128.0.0/14, hostPrefix: 23 }, { cidr: 'fd01::/48', hostPrefix: 64 }]
      .serviceNetwork: [172.30.0.0/16, 'fd02::/112']
    facts: { platform: BareMetal }
    fires: []

  not on AWS:
    config: *dual
    facts: { platform: AWS }
    verdict: rejected
    fires: dualStackPlatform

  unless its feature gate is on:
    config: *dual
    facts: { platform: AWS, featureGates: [AWSDualStackInstall] }
    fires: []

  the empty policy that the installer writes says nothing:
    config: { .externalIP: { policy: {} } }
    fires: []

  settings for other operators:
    config: { .externalIP.autoAssignCIDRs: [192.0.2.0/24], .serviceNodePortRange: 30000-32767 }
    verdict: accepted
    fires: [externalIP, nodePortRange]

  the node ports are a range:
    config: { .serviceNodePortRange: 32767-30000 }
    verdict: rejected
    fires: [nodePorts, nodePortRange]

  the node ports can be widened:
    applied: {}
    config: { .serviceNodePortRange: 20000-32767 }
    fires: nodePortRange

  the node ports cannot be narrowed, not even to the default:
    applied: { .serviceNodePortRange: 20000-32767 }
    verdict: rejected
    fires: nodePortsWiden
