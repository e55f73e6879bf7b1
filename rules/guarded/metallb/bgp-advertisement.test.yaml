cases:
  a route may be as large as the pool:
    config: { .aggregationLength: 28, .peers: [router] }
    others: { MetalLBPool: { lan: { addresses: [192.0.2.0/28] } } }
    fires: []

  it cannot be larger:
    config: { .aggregationLength: 24 }
    others: { MetalLBPool: { lan: { addresses: [192.0.2.0/28] } } }
    verdict: rejected
    fires: { aggregation: 192.0.2.0/28 }

  a route has a prefix:
    config: { .aggregationLength: 33 }
    verdict: rejected
    fires: aggregationLengthRange

  a peer must exist:
    config: { .peers: [router] }
    listed: [MetalLBPeer]
    fires: peer
