base:
  spec.ipv4: { cidrs: [10.20.0.0/16], maskSize: 24 }

cases:
  a range can be added:
    applied: {}
    config: { spec.ipv4.cidrs: [10.20.0.0/16, 10.21.0.0/16] }
    fires: []

  the mask size is frozen, and losing a range is disruptive:
    applied: {}
    config: { spec.ipv4: { cidrs: [10.21.0.0/16], maskSize: 27 } }
    verdict: rejected
    fires: [ipv4.maskSize, ipv4.rangesLost]
