base:
  spec.advertisements: [{ advertisementType: PodCIDR }, { advertisementType: Service, selector: {} }]

cases:
  an empty selector selects every Service:
    applied: {}
    fires: []

  a missing one selects none:
    config: { 'spec.advertisements[1].selector': null }
    fires: selector

  announcing less is disruptive:
    applied: {}
    config: { spec.advertisements: [{ advertisementType: PodCIDR }] }
    fires: { typesLost: Service }
