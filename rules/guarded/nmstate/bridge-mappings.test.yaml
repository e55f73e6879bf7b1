cases:
  a mapping that no network uses can go:
    config: { '.["bridge-mappings"]': [{ localnet: red, state: absent }, { localnet: blue, bridge: br1 }] }
    others: &blue
      ClusterUserDefinedNetwork: { vms: { network: { topology: Localnet, localnet: { physicalNetworkName: blue } } } }
    fires: []

  one that a network uses cannot:
    config: { '.["bridge-mappings"]': [{ localnet: blue, state: absent }] }
    others: *blue
    fires: { inUse: vms }

  a localnet has one bridge:
    config: { '.["bridge-mappings"]': [{ localnet: blue, bridge: br1 }, { localnet: blue, bridge: br2 }] }
    verdict: rejected
    fires: unique
