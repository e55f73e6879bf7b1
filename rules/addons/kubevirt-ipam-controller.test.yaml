facts: { apis: [cert-manager.io/v1] }

cases:
  a namespace:
    config: { .defaultNetworkNADNamespace: ovn-kubernetes }
    fires: []

  not a namespace:
    config: { .defaultNetworkNADNamespace: a/b }
    verdict: rejected
    fires: namespace

  its webhook needs cert-manager:
    config: { .: {} }
    facts: { apis: [] }
    verdict: accepted
    fires: needsCertManager
