base:
  .podSubnets: [10.42.0.0/16]
  .serviceSubnets: [10.43.0.0/16]

cases:
  a smaller node mask allows a smaller range:
    config: { .podSubnets: [10.42.0.0/25], .nodeCIDRMaskSizeIPv4: 27 }
    fires: []

  both ranges have the same families:
    config: { .podSubnets: [10.42.0.0/16, 'fd00:42::/56'] }
    verdict: rejected
    fires: sameFamilies

  the Service range is frozen:
    applied: {}
    config: { .serviceSubnets: [10.96.0.0/12] }
    verdict: rejected
    fires: serviceSubnet

  another domain is disruptive:
    applied: {}
    config: { .dnsDomain: home.example }
    fires: dnsDomainChange
