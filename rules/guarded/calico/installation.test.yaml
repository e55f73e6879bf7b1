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
    verdict: accepted
    fires: outsidePodSubnet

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

  HostLocal IPAM needs no BGP:
    config: { spec.cni.ipam.type: HostLocal, .bgp: Disabled }
    fires: []

  HostLocal IPAM takes no VXLAN:
    config: { spec.cni.ipam.type: HostLocal, '.ipPools[0].encapsulation': VXLAN }
    verdict: rejected
    fires: hostLocal

  another plugin takes neither BGP nor encapsulation:
    config: { spec.kubernetesProvider: EKS, .bgp: Enabled, '.ipPools[0].encapsulation': VXLAN }
    verdict: rejected
    fires: [bgpPlugin, unencapsulated]

  its pools are unencapsulated by default:
    config: { spec.cni.type: AmazonVPC }
    fires: []

  another plugin is disruptive:
    applied: { spec.cni.type: AmazonVPC, .ipPools: null }
    config: { spec.cni.type: Calico, .ipPools: null }
    fires: pluginChange

  the defaults that the operator writes back are no change:
    applied: { spec.cni.type: Calico }
    config:
      spec.cni.type: Calico
      .bgp: Enabled
      .linuxDataplane: Iptables
      .nodeAddressAutodetectionV4: { firstFound: true }
      .ipPools[0].natOutgoing: Enabled
    fires: []

  turning BGP or NAT off, or another data plane, is disruptive:
    applied: { '.ipPools[0].encapsulation': VXLAN }
    config:
      .ipPools: [{ cidr: 192.168.0.0/16, encapsulation: VXLAN, natOutgoing: Disabled }]
      .bgp: Disabled
      .linuxDataplane: BPF
    fires: [bgpOff, linuxDataplaneChange, natOutgoingChange]

  BGP that stays off is left alone:
    applied: { .bgp: Disabled, .clusterRoutingMode: FelixIPIPOnly }
    config: { .bgp: Disabled, .clusterRoutingMode: FelixIPIPOnly }
    fires: []

  addresses are detected in one way, and another is disruptive:
    applied: {}
    config: { .nodeAddressAutodetectionV4: { firstFound: true, interface: eth0 } }
    verdict: rejected
    fires: [ipv4.oneMethod, ipv4.detectionChange]
