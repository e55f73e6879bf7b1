base:
  spec.namespaceSelector: { matchLabels: { team: a } }
  .topology: Layer2
  .layer2: &flat { role: Primary, subnets: [10.200.0.0/16] }

cases:
  a primary network in a labelled namespace:
    others:
      KubeNamespace: &shop
        shop: { metadata: { labels: { team: a, k8s.ovn.org/primary-user-defined-network: '' } } }
    fires: []

  a selector that matches no namespace:
    config: { spec.namespaceSelector: { matchLabels: { team: b } } }
    others: { KubeNamespace: *shop }
    fires: namespaceSelector

  each selected namespace needs the label:
    others: { KubeNamespace: { lab: { metadata: { labels: { team: a } } } } }
    verdict: rejected
    fires: { namespaceLabel: lab }

  a selected namespace has a primary network already:
    others: { KubeNamespace: *shop, UserDefinedNetwork: { shop/red: { topology: Layer2, layer2: *flat } } }
    verdict: rejected
    fires: onePrimary

  a localnet network has a bridge mapping:
    applied: &localnet { .topology: Localnet, .layer2: null, .localnet: { role: Secondary, physicalNetworkName: blue } }
    config: *localnet
    others: &mapped
      NMStatePolicy: { vms: { desiredState: { ovn: { bridge-mappings: [{ localnet: blue, bridge: br1 }] } } } }
    fires: []

  it cannot move to another, least of all one with no mapping:
    applied: *localnet
    config: { .topology: Localnet, .layer2: null, .localnet: { role: Secondary, physicalNetworkName: bleu } }
    others: *mapped
    verdict: rejected
    fires: [localnet, bridgeMapping]
