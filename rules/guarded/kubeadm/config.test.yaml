base:
  .podSubnet: 10.244.0.0/16

cases:
  the pod subnet can be resized:
    applied: {}
    config: { .podSubnet: 10.244.0.0/15, .serviceSubnet: 10.96.0.0/12, .dnsDomain: cluster.local }
    fires: []

  the pod subnet cannot move:
    applied: {}
    config: { .podSubnet: 10.42.0.0/16 }
    verdict: rejected
    fires: { podSubnet: 10.244.0.0/16 }

  the first service range is frozen:
    applied: {}
    config: { .serviceSubnet: 10.51.0.0/16 }
    verdict: rejected
    fires: serviceSubnet

  a second service family is disruptive:
    applied: {}
    config: { .serviceSubnet: '10.96.0.0/12,fd00:96::/108' }
    verdict: accepted
    fires: secondServiceFamily

  there is one range for each family:
    config: { .serviceSubnet: '10.96.0.0/16,10.97.0.0/16', .podSubnet: '10.244.0.0/16,10.245.0.0/16' }
    verdict: rejected
    fires: [serviceFamilies, podFamilies]

  ranges have limits on their size:
    config: { .serviceSubnet: 10.96.0.0/29, .podSubnet: 10.244.0.0/25 }
    verdict: rejected
    fires: { serviceSize: 12 to 28, podSize: 8 to 24 }

  a smaller node mask allows a smaller pod subnet:
    config:
      .podSubnet: 10.244.0.0/25
      data.ClusterConfiguration.controllerManager.extraArgs: [{ name: node-cidr-mask-size, value: '27' }]
    fires: []

  older versions give the mask in a map:
    config:
      .podSubnet: fd00:244::/104
      data.ClusterConfiguration.controllerManager.extraArgs: { node-cidr-mask-size-ipv6: '120' }
    fires: []

  the domain is a DNS name:
    config: { .dnsDomain: my_cluster.local }
    verdict: rejected
    fires: dnsDomain

  without node ranges, the mask does not bound the pod subnet:
    config:
      .podSubnet: fd00:44::/104
      data.ClusterConfiguration.controllerManager.extraArgs: [{ name: allocate-node-cidrs, value: 'false' }]
    fires: []

  a pod subnet as large as a node's range:
    config: { .podSubnet: 10.244.0.0/24 }
    fires: oneNode

  pods and Services do not share addresses:
    config: { .podSubnet: 10.100.0.0/16 }
    fires: { ownServices: 10.96.0.0/12 }

  narrowing the pod subnet is a risk while the nodes are not known:
    applied: {}
    config: { .podSubnet: 10.244.128.0/20 }
    verdict: accepted
    fires: podSubnetNarrowed

  it is safe if every node stays inside:
    applied: {}
    config: { .podSubnet: 10.244.0.0/20 }
    others: &heron { KubeNode: { heron: { spec: { podCIDRs: [10.244.0.0/24] } } } }
    fires: []

  it is refused if one does not:
    applied: {}
    config: { .podSubnet: 10.244.128.0/20 }
    others: *heron
    verdict: rejected
    fires: { ipv4.nodeRanges: heron }
