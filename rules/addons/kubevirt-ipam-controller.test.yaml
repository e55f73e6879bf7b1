cases:
  a namespace:
    config: { .defaultNetworkNADNamespace: ovn-kubernetes }
    fires: []

  not a namespace:
    config: { .defaultNetworkNADNamespace: a/b }
    verdict: rejected
    fires: namespace
