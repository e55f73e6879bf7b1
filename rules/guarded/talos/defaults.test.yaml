base:
  .machine.kubelet.clusterDNS: [10.96.0.10]

cases:
  a new patch overrides the range:
    applied: { .cluster.network.podSubnets: [10.43.0.0/16] }
    config: { .cluster.network.podSubnets: [10.43.0.0/16] }
    othersBefore: {}
    others: { TalosConfig: { ranges.yaml: { cluster: { network: { podSubnets: [10.42.0.0/16] } } } } }
    fires: { patchedRanges: to 10.42.0.0/16 }

  a new document turns kube-proxy off:
    applied: {}
    othersBefore: {}
    others: { TalosProxy: { proxy.yaml: { enabled: false } } }
    fires: patchedProxy

  a config of the newer documents needs none to leave Flannel out:
    applied: { .cluster.network.cni.name: none }
    othersBefore: {}
    others: { TalosNetwork: { network.yaml: { podSubnets: [10.244.0.0/16] } } }
    fires: []
