extends: base.yaml

cases:
  it runs beside any provider:
    config: { .providers: [FRR], spec.defaultNetwork.type: Calico }
    fires: []

  it can be added:
    applied: {}
    config: { .providers: [FRR] }
    fires: []

  it can be removed:
    applied: { .providers: [FRR] }
    config: { .: null }
    fires: frr.removed

  the list is not empty:
    config: { .: {} }
    verdict: rejected
    fires: oneProvider

  the list has no repeats:
    config: { .providers: [FRR, FRR] }
    verdict: rejected
    fires: oneProvider
