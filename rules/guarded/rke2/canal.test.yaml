base:
  .Network: 10.42.0.0/16
  .Backend.Type: vxlan

cases:
  the network holds the nodes' ranges:
    applied: {}
    others: { KubeNode: { heron: { spec: { podCIDRs: [10.42.0.0/24] } } } }
    fires: []

  the nodes' ranges come from another:
    others: { KubeNode: { heron: { spec: { podCIDRs: [172.27.0.0/24] } } } }
    verdict: rejected
    fires: ipv4.nodeRanges

  another backend is disruptive:
    applied: {}
    config: { .Backend.Type: wireguard }
    fires: backendChange
