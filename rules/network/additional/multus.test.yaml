extends: ../base.yaml

cases:
  Multus is on by default:
    applied: {}
    fires: []
    expressed: { spec.disableMultiNetwork: false, spec.useMultiNetworkPolicy: false }

  it cannot be turned off later:
    applied: {}
    config: { spec.disableMultiNetwork: true }
    verdict: rejected
    fires: disableMultiNetwork

  omitting the switch does not turn it on:
    applied: { spec.disableMultiNetwork: true }
    verdict: accepted
    expressed: { spec.disableMultiNetwork: true }

  additional networks need it:
    config: { spec.disableMultiNetwork: true, spec.additionalNetworks: [{ name: a, type: SimpleMacvlan }] }
    verdict: rejected
    fires: neededByNetworks

  so does their policy:
    config: { spec.disableMultiNetwork: true, spec.useMultiNetworkPolicy: true }
    verdict: accepted
    fires: neededByPolicy

  turning policies off says so:
    applied: { spec.useMultiNetworkPolicy: true }
    fires: policiesEnd
