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
