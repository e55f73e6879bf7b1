extends: base.yaml

cases:
  the checks can be turned off:
    config: { .mode: Disabled }
    fires: []
    supplied: { diagnostics.mode: Disabled }

  and then have no place:
    config: { .mode: Disabled, .sourcePlacement.nodeSelector: { role: infra } }
    verdict: rejected
    fires: placement
