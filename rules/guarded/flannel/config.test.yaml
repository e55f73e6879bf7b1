base:
  .Network: 10.244.0.0/16
  .Backend.Type: vxlan

cases:
  the text is compared by what it means:
    applied: {}
    config:
      .: '{"backend": {"type": "VXLAN", "VNI": 1, "Port": 8472}, "network": "10.244.0.0/16"}'
    others:
      { KubeadmConfig: { kubeadm-config: { ClusterConfiguration: { networking: { podSubnet: 10.244.0.0/17 } } } } }
    fires: []

  the range and the backend are frozen:
    applied: {}
    config: { .Network: 10.42.0.0/16, .Backend.Type: host-gw }
    verdict: rejected
    fires: [ipv4.Network, Type]

  without Backend, it is udp:
    config: { .Backend: null }
    expressed: { .Backend.Type: udp }

  a Backend needs a Type:
    config: { .Backend.Type: null }
    verdict: rejected
    fires: backendType

  each family that is enabled needs a range:
    config: { .EnableIPv6: true }
    verdict: rejected
    fires: ipv6.range

  the range holds the pod subnet:
    others:
      { KubeadmConfig: { kubeadm-config: { ClusterConfiguration: { networking: { podSubnet: 192.168.0.0/16 } } } } }
    verdict: rejected
    fires: { ipv4.podSubnet: 192.168.0.0/16 }

  another VNI or port is disruptive:
    applied: {}
    config: { .Backend.VNI: 4096, .Backend.Port: 4789 }
    fires: [vniChange, portChange]

  another MTU is disruptive:
    applied: {}
    config: { .Backend.MTU: 9000 }
    fires: mtuChange

  kubeadm must give the nodes ranges:
    others: { KubeadmConfig: { kubeadm-config: { ClusterConfiguration: { networking: {} } } } }
    fires: noPodSubnet

  not every backend carries IPv6:
    config: { .EnableIPv6: true, .IPv6Network: 'fd00::/56', .Backend.Type: ipip }
    fires: ipv6Backend
