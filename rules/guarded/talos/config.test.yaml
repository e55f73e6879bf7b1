base:
  .cluster.network.podSubnets: [10.42.0.0/16]

cases:
  the defaults can be written out:
    applied: {}
    config:
      .cluster.network.serviceSubnets: [10.96.0.0/12]
      .cluster.network.dnsDomain: cluster.local
      .cluster.network.cni.name: flannel
    fires: []

  a patch that drops the range falls back to the default:
    applied: {}
    config: { .cluster.network.podSubnets: null }
    verdict: rejected
    fires: podSubnet

  the range can move to a document of its own:
    applied: {}
    config: { .cluster.network.podSubnets: null }
    othersBefore: {}
    others: { TalosNetwork: { network.yaml: { podSubnets: [10.42.0.0/16] } } }
    fires: []

  the patch that has the range cannot simply go:
    removed: true
    others: { TalosConfig: { kubelet.yaml: { machine: {} } } }
    fires: rangesRemoved

  it can if another has it too:
    removed: true
    others: { TalosConfig: { ranges.yaml: { cluster: { network: { podSubnets: [10.42.0.0/16] } } } } }
    fires: []

  another domain and another plugin are disruptive:
    applied: {}
    config:
      { .cluster.network.dnsDomain: shop.internal, .cluster.network.cni.name: none, .cluster.proxy.disabled: true }
    fires: [dnsDomainChange, cniChange, proxyChange]

  a patch may repeat that kube-proxy is off:
    applied: {}
    config: { .cluster.proxy.disabled: true }
    others: { TalosConfig: { proxy.yaml: { cluster: { proxy: { disabled: true } } } } }
    fires: []

  Flannel needs kube-proxy:
    config: { .cluster.network.cni.name: flannel, .cluster.proxy.disabled: true }
    fires: proxyNeeded

  the settings can move to documents of their own:
    applied:
      { .cluster.network.dnsDomain: shop.internal, .cluster.network.cni.name: none, .cluster.proxy.disabled: true }
    othersBefore: {}
    others:
      TalosNetwork: { network.yaml: { dnsDomain: shop.internal } }
      TalosFlannel: { flannel.yaml: { $patch: delete } }
      TalosProxy: { proxy.yaml: { enabled: false } }
    fires: []
