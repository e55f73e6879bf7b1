base:
  data.cluster-pool-ipv4-cidr: 10.42.0.0/16

cases:
  writing the defaults out is no change:
    applied: {}
    config: { data.ipam: cluster-pool, data.cluster-pool-ipv4-mask-size: 24 }
    fires: []
    expressed: { data.cluster-pool-ipv6-mask-size: 112 }

  the IPAM mode is frozen:
    applied: { data.ipam: kubernetes }
    verdict: rejected
    fires: { ipam: from kubernetes to cluster-pool }

  the migration to multi-pool may drop the old pool:
    applied: { data.cluster-pool-ipv4-mask-size: 25 }
    config: { data.ipam: multi-pool, data.cluster-pool-ipv4-cidr: null }
    fires: []

  a range can be added at the end:
    applied: {}
    config: { data.cluster-pool-ipv4-cidr: 10.42.0.0/16   10.43.0.0/16 }
    fires: []

  a range cannot grow:
    applied: {}
    config: { data.cluster-pool-ipv4-cidr: 10.42.0.0/15 }
    verdict: rejected
    fires: { ipv4.pool: must still start with 10.42.0.0/16 }

  a range cannot be removed:
    applied: { data.cluster-pool-ipv4-cidr: 10.42.0.0/16 10.43.0.0/16 }
    verdict: rejected
    fires: ipv4.pool

  ranges cannot overlap:
    config: { data.cluster-pool-ipv4-cidr: 10.42.0.0/16 10.42.128.0/17 }
    verdict: rejected
    fires: ipv4.poolOverlap

  each pool holds its own family:
    config: { data.cluster-pool-ipv6-cidr: 10.43.0.0/16 }
    verdict: rejected
    fires: { ipv6.poolFamily: 10.43.0.0/16 }

  the mask size is frozen:
    applied: {}
    config: { data.cluster-pool-ipv4-mask-size: 25 }
    verdict: rejected
    fires: clusterPoolIpv4MaskSize

  a new family may bring its own mask size:
    applied: {}
    config: { data.cluster-pool-ipv6-cidr: 'fd00::/104', data.cluster-pool-ipv6-mask-size: 120 }
    fires: []
