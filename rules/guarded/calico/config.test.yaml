cases:
  writing the defaults out is no change:
    applied: {}
    config: { data.calico_backend: bird, data.veth_mtu: 0 }
    fires: []

  turning BGP off strands a pool that needs it:
    applied: {}
    config: { data.calico_backend: vxlan }
    others: { CalicoIPPool: { pods: { cidr: 10.48.0.0/16, ipipMode: Always } } }
    fires: [bgp, backendChange]

  another MTU is disruptive:
    applied: { data.calico_backend: vxlan }
    config: { data.calico_backend: vxlan, data.veth_mtu: 1440 }
    fires: mtuChange

  BGP is on by default:
    config: { data.veth_mtu: 1440 }
    expressed: { data.calico_backend: bird }
