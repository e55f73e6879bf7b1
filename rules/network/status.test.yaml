extends: base.yaml

cases:
  a new cluster publishes its pools:
    supplied:
      networkStatus:
        networkType: OVNKubernetes
        clusterNetwork: [{ cidr: 10.128.0.0/14, hostPrefix: 23 }]
        serviceNetwork: [172.30.0.0/16]
        clusterNetworkMTU: 1400

  what a third party published is kept:
    config: { spec.defaultNetwork.type: Calico }
    facts: { networkStatus: { serviceNetwork: [172.31.0.0/16], clusterNetworkMTU: 1440 } }
    supplied: { networkStatus.serviceNetwork: [172.31.0.0/16], networkStatus.clusterNetworkMTU: 1440 }
