base:
  data.enable-ipv6: false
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
    config: { data.enable-ipv6: true, data.cluster-pool-ipv6-cidr: 10.43.0.0/16 }
    verdict: rejected
    fires: { ipv6.poolFamily: 10.43.0.0/16 }

  the mask size is frozen:
    applied: {}
    config: { data.cluster-pool-ipv4-mask-size: 25 }
    verdict: rejected
    fires: clusterPoolIpv4MaskSize

  a new family may bring its own mask size:
    applied: {}
    config: { data.enable-ipv6: true, data.cluster-pool-ipv6-cidr: 'fd00::/104', data.cluster-pool-ipv6-mask-size: 120 }
    fires: { ipv6.familyChange: turning IPv6 on }

  one family must be on:
    config: { data.enable-ipv4: false, data.cluster-pool-ipv4-cidr: null }
    verdict: rejected
    fires: family

  a family that is on needs a pool, and one that is off must have none:
    config: { data.enable-ipv4: false, data.enable-ipv6: true }
    verdict: rejected
    fires: [ipv4.poolUnused, ipv6.poolNeeded]

  a range holds at least one block:
    config: { data.cluster-pool-ipv4-cidr: 10.42.0.0/25 }
    verdict: rejected
    fires: ipv4.poolSize

  an IPv6 range holds at most 65,536 blocks:
    config: { data.enable-ipv6: true, data.cluster-pool-ipv6-cidr: 'fd00::/64' }
    verdict: rejected
    fires: { ipv6.poolSize: 96 to 112 }

  a block has room for pods:
    config: { data.cluster-pool-ipv4-mask-size: 32 }
    verdict: rejected
    fires: ipv4.blockSize

  the pool stays clear of the nodes:
    others: { KubeNode: { alder: { status: { addresses: [{ type: InternalIP, address: 10.42.0.9 }] } } } }
    fires: { ipv4.nodeInside: alder }

  another allocator does not use the pool:
    config: { data.ipam: kubernetes }
    others:
      KubeNode:
        alder:
          spec: { podCIDRs: [10.244.0.0/24] }
          status: { addresses: [{ type: InternalIP, address: 10.42.0.9 }] }
    fires: []

  the nodes need a range of each family that is on:
    config: { data.ipam: kubernetes, data.enable-ipv4: true, data.enable-ipv6: true }
    others: { KubeNode: { alder: { spec: { podCIDRs: [10.244.0.0/24] } } } }
    verdict: rejected
    fires: ipv6.nodeFamily

  kubeadm must give the nodes ranges:
    config: { data.ipam: kubernetes }
    others: { KubeadmConfig: { kubeadm-config: { ClusterConfiguration: { networking: {} } } } }
    fires: noPodSubnet

  the cluster needs its plugin:
    removed: true
    fires: removed

  another plugin can take over:
    removed: true
    others: { CalicoInstallation: { default: {} } }
    fires: []

  the chart's default pool covers kubeadm's Services, and such a cluster runs:
    config: { data.cluster-pool-ipv4-cidr: 10.0.0.0/8 }
    others: { KubeadmConfig: { kubeadm-config: { ClusterConfiguration: { networking: {} } } } }
    verdict: accepted
    fires: ipv4.serviceOverlap

  the pool is nearly out of blocks:
    config: { data.cluster-pool-ipv4-cidr: 10.42.0.0/23 }
    others: { KubeNode: { alder: {}, birch: {} } }
    fires: { ipv4.room: 2 of 2 }
