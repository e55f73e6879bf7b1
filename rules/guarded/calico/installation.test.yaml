base:
  .ipPools: [{ cidr: 192.168.0.0/16 }]

cases:
  a pool can be added in front, beside the operator's own IPPool:
    applied: {}
    config:
      .ipPools: [{ cidr: 10.48.0.0/16, encapsulation: VXLAN }, { cidr: 192.168.0.0/16, encapsulation: IPIP }]
    others: { CalicoIPPool: { default: { cidr: 192.168.0.0/16 } } }
    fires: []

  a pool cannot overlap another IPPool:
    others: { CalicoIPPool: { manual: { cidr: 192.168.4.0/24 } } }
    verdict: rejected
    fires: { otherPools: manual }

  a new installation's pools lie in the pod subnet:
    others:
      { KubeadmConfig: { kubeadm-config: { ClusterConfiguration: { networking: { podSubnet: 10.244.0.0/16 } } } } }
    verdict: rejected
    fires: podSubnet

  one inside the pod subnet is accepted:
    others:
      { KubeadmConfig: { kubeadm-config: { ClusterConfiguration: { networking: { podSubnet: 192.168.0.0/15 } } } } }
    fires: []

  a running installation may have pools outside it:
    applied: {}
    others:
      { KubeadmConfig: { kubeadm-config: { ClusterConfiguration: { networking: { podSubnet: 10.244.0.0/16 } } } } }
    fires: []

  IPIP is for IPv4:
    config:
      .ipPools: [{ cidr: 'fd00::/64', encapsulation: IPIP }]
    verdict: rejected
    fires: ipipFamily

  IPIP needs BGP:
    config: { .bgp: Disabled }
    verdict: rejected
    fires: bgp

  Felix can route in place of BGP:
    config: { .bgp: Disabled, .clusterRoutingMode: Felix }
    fires: []

  another encapsulation or MTU is disruptive:
    applied: {}
    config:
      .ipPools[0].encapsulation: VXLAN
      .mtu: 8950
    fires: [encapsulationChange, mtuChange]
