base:
  spec.clusterNetwork: [{ cidr: 10.128.0.0/14, hostPrefix: 23 }]
  spec.serviceNetwork: [172.30.0.0/16]
  spec.defaultNetwork.type: OVNKubernetes
  .ipsecConfig.mode: Full

cases:
  an encrypted cluster keeps running:
    applied: {}
    verdict: accepted

  IPsec cannot be left out:
    config: { .ipsecConfig: null }
    verdict: rejected
    fires: { encrypted: IPsec is Disabled }

  the gateway mode is frozen:
    applied: {}
    config: { .gatewayConfig.routingViaHost: true }
    verdict: rejected
    fires: routingViaHost
