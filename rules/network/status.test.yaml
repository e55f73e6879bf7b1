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

  new pools wait for a workload that does not say which it has:
    facts:
      networkStatus: { clusterNetwork: [{ cidr: 10.128.0.0/15, hostPrefix: 23 }] }
      workloads:
        DaemonSet.apps openshift-ovn-kubernetes/ovnkube-node:
          { annotations: {}, rolledOut: true, hung: false, desired: 3, updated: 3, available: 3 }
    fires: poolsUnseen
    supplied: { networkStatus.clusterNetwork: [{ cidr: 10.128.0.0/15, hostPrefix: 23 }] }

  and are published once none is left:
    facts: { networkStatus: { clusterNetwork: [{ cidr: 10.128.0.0/15, hostPrefix: 23 }] } }
    fires: []
    supplied: { networkStatus.clusterNetwork: [{ cidr: 10.128.0.0/14, hostPrefix: 23 }] }
