base:
  spec.multus: {}

cases:
  Network.operator has the last word:
    facts: { network: { disableMultiNetwork: true } }
    verdict: rejected
    fires: enabledThere

  removing it comes with a warning:
    applied: {}
    config: { spec.multus: null }
    verdict: accepted
    fires: [removal, addons.removal.multus.removed]

  unless Network.operator runs it:
    applied: {}
    config: { spec.multus: null }
    facts: { network: { disableMultiNetwork: false } }
    fires: addons.removal.multus.removed
