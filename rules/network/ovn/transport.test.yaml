extends: ../base.yaml
base:
  spec.additionalRoutingCapabilities.providers: [FRR]
  .routeAdvertisements: Enabled
  .transport: NoOverlay
  .noOverlayConfig: { outboundSNAT: Enabled, routing: Managed }
  .bgpManagedConfig: { bgpTopology: FullMesh }

cases:
  without tunnels, pods get the hosts' whole MTU:
    fires: []
    expressed: { .mtu: 1500 }

  pods cannot have more than that:
    config: { .mtu: 1501 }
    verdict: rejected
    fires: [bareMTU, ovn.overlay.mtuFitsHosts]

  advertisements can be turned on under a running cluster:
    applied: { .routeAdvertisements: null, .transport: null, .noOverlayConfig: null, .bgpManagedConfig: null }
    config: { .transport: null, .noOverlayConfig: null, .bgpManagedConfig: null }
    fires: []

  advertisements need FRR:
    config: { spec.additionalRoutingCapabilities: null }
    verdict: rejected
    fires: needsFRR

  NoOverlay needs advertisements:
    applied: {}
    config: { .routeAdvertisements: Disabled }
    verdict: rejected
    fires: [needsRoutes, ovn.transport.advertisementsEnd]

  NoOverlay needs its options:
    config: { .noOverlayConfig: null }
    verdict: rejected
    fires: options

  Geneve takes no such options:
    config: { .transport: Geneve }
    verdict: rejected
    fires: options

  managed routing needs a topology:
    config: { .bgpManagedConfig: null }
    verdict: rejected
    fires: managedOptions

  a reserved AS number is refused:
    config: { .bgpManagedConfig.asNumber: 23456 }
    verdict: rejected
    fires: asNumber

  SNAT and the AS number can change:
    applied: {}
    config: { .noOverlayConfig.outboundSNAT: Disabled, .bgpManagedConfig.asNumber: 4200000000 }
    fires: []

  routing cannot change:
    applied: {}
    config: { .noOverlayConfig.routing: Unmanaged }
    verdict: rejected
    fires: routing

  a running cluster can spell out Geneve:
    applied: { .transport: null, .noOverlayConfig: null }
    config: { .transport: Geneve, .noOverlayConfig: null }
    fires: []

  a running cluster cannot drop its tunnels:
    applied: { .transport: null, .noOverlayConfig: null }
    verdict: rejected
    fires: { transport: from Geneve to NoOverlay }

  a running cluster cannot gain tunnels:
    applied: { .mtu: 1400 }
    config: { .transport: Geneve, .noOverlayConfig: null }
    verdict: rejected
    fires: { transport: from NoOverlay to Geneve }

  transport cannot be removed:
    applied: { .transport: Geneve, .noOverlayConfig: null }
    config: { .transport: null, .noOverlayConfig: null }
    verdict: rejected
    fires: { transport: cannot be removed }

  IPsec has no tunnels to protect:
    config: { .ipsecConfig.mode: Full }
    verdict: accepted
    fires: unencrypted

  OpenShift needs its feature gate:
    facts: { openshift: true }
    verdict: accepted
    fires: featureGate
