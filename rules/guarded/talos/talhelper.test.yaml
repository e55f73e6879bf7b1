base:
  .clusterPodNets: [10.42.0.0/16]
  .nodes: [{ hostname: heron, ipAddress: 192.0.2.11 }, { hostname: ibis, ipAddress: ibis.example }]

cases:
  nodes beside the ranges:
    applied: {}
    fires: []

  a node inside one:
    config: { .clusterSvcNets: [192.0.2.0/24] }
    fires: addressInRange

  dropping the range falls back to the default:
    applied: {}
    config: { .clusterPodNets: null }
    verdict: rejected
    fires: podSubnet

  a new patch moves the Service range:
    applied: {}
    othersBefore: {}
    others: { TalosConfig: { ranges.yaml: { cluster: { network: { serviceSubnets: [10.43.0.0/16] } } } } }
    fires: patchedRanges

  one that states the default does not:
    applied: {}
    othersBefore: {}
    others: { TalosConfig: { ranges.yaml: { cluster: { network: { serviceSubnets: [10.96.0.0/12] } } } } }
    fires: []

  another domain and another plugin are disruptive:
    applied: {}
    config: { .domain: home.example, .cniConfig.name: none }
    fires: [dnsDomainChange, cniChange]

  so they are in a new patch, and so is turning kube-proxy off:
    applied: {}
    othersBefore: {}
    others:
      TalosConfig:
        new.yaml: { cluster: { network: { dnsDomain: home.example, cni: { name: none } }, proxy: { disabled: true } } }
    fires: { patchedPlugin: from flannel to none, patchedProxy: kube-proxy off, patchedDomain: to home.example }

  a new patch may repeat the plugin:
    applied: { .cniConfig.name: none }
    config: { .cniConfig.name: none }
    othersBefore: {}
    others: { TalosConfig: { new.yaml: { cluster: { network: { cni: { name: none } } } } } }
    fires: []
