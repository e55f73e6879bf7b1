base:
  spec.platform: { aws: {} }

cases:
  an MTU for edge zones:
    config: { .clusterNetworkMTU: 1200, spec.compute: [{ name: edge, replicas: 1 }] }
    fires: []

  one that edge zones may not carry:
    config: { .clusterNetworkMTU: 1400, spec.compute: [{ name: edge }] }
    fires: edgeMtu

  the MTU is only for AWS, and within its limits:
    config: { .clusterNetworkMTU: 9000, spec.platform: { none: {} } }
    verdict: rejected
    fires: [mtuPlatform, mtuRange]

  these keys are not for another provider:
    config: { .networkType: Calico, .ovnKubernetesConfig.ipv4.internalJoinSubnet: 100.70.0.0/16 }
    verdict: rejected
    fires: ovnOnly
