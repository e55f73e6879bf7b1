cases:
  bridges work where the hosts forward:
    config: { spec.linuxBridge: {} }
    facts: { forwardingRestricted: false }
    fires: []

  restricted forwarding can drop bridged traffic:
    config: { spec.linuxBridge: {} }
    facts: { forwardingRestricted: true }
    verdict: accepted
    fires: forwarding
