extends: ../base.yaml

cases:
  the defaults:
    fires: []
    expressed:
      .gatewayConfig.routingViaHost: false
      .gatewayConfig.ipForwarding: Restricted
      .egressIPConfig.reachabilityTotalTimeoutSeconds: 1

  an unknown kind of forwarding:
    config: { .gatewayConfig.ipForwarding: Always }
    verdict: rejected
    fires: ipForwarding

  a cluster that has one keeps running:
    applied: { .gatewayConfig.ipForwarding: Always }
    config: { .gatewayConfig.ipForwarding: Always }
    verdict: accepted
    fires: ipForwarding

  the timeout is at most a minute:
    config: { .egressIPConfig.reachabilityTotalTimeoutSeconds: 61 }
    verdict: rejected
    fires: egressTimeout

  changing the gateway mode, and restricting forwarding, are disruptive:
    applied: { .gatewayConfig.ipForwarding: Global }
    config: { .gatewayConfig.routingViaHost: true }
    fires: [gatewayModeChange, forwardingEnds]
