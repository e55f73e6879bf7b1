base:
  .myASN: 64620
  .peerASN: 64600
  .peerAddress: 192.0.2.1

cases:
  a session that stays is left alone:
    applied: {}
    config: { .holdTime: 9s, .keepaliveTime: 3s, .ebgpMultiHop: true, .bfdProfile: fast }
    fires: []

  a router has one AS number and one address:
    config: { .dynamicASN: external, .interface: eth0 }
    verdict: rejected
    fires: [asn, address]

  it needs them:
    config: { .peerASN: null, .peerAddress: null }
    verdict: rejected
    fires: [asn, address]

  multi-hop is for another AS, and timers have limits:
    config: { .peerASN: 64620, .ebgpMultiHop: true, .holdTime: 2s }
    verdict: rejected
    fires: [multiHop, timers]

  a BFD profile must exist:
    config: { .bfdProfile: fast }
    listed: [MetalLBBFDProfile]
    fires: bfdProfile

  another router is disruptive:
    applied: {}
    config: { .peerAddress: 192.0.2.2 }
    fires: sessionChange

  advertisements need the last peer:
    removed: true
    others: { MetalLBBGPAdvertisement: { all: {} } }
    fires: removed

  without them, it can go:
    removed: true
    fires: []
