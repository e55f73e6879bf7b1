cases:
  routers on the hosts' network:
    config: { spec.endpointPublishingStrategy.type: HostNetwork }
    supplied:
      hostNetworkLabels:
        set: { policy-group.network.openshift.io/ingress: '', network.openshift.io/policy-group: ingress }

  no strategy yet:
    config: { spec.endpointPublishingStrategy: {} }
    supplied:
      hostNetworkLabels:
        unset: [network.openshift.io/policy-group, policy-group.network.openshift.io/ingress]
