base:
  spec.nodeSelector: { rack: a }
  .interfaces: [{ name: br1, type: linux-bridge, mtu: 9000, bridge: { port: [{ name: eth1 }] } }]

cases:
  two policies may agree:
    others: { NMStatePolicy: { all: { desiredState: { interfaces: [{ name: br1, type: linux-bridge, mtu: 9000 }] } } } }
    fires: []

  a policy for all nodes sets another MTU:
    others: { NMStatePolicy: { all: { desiredState: { interfaces: [{ name: br1, type: linux-bridge, mtu: 1500 }] } } } }
    fires: { interface: all also sets the MTU of br1 }

  policies for different nodes may differ:
    others:
      NMStatePolicy: &fast
        fast:
          nodeSelector: { speed: high }
          desiredState: { interfaces: [{ name: bond0, type: bond, link-aggregation: { port: [eth1] } }] }
    fires: []

  a node that both select gives its port to one:
    others:
      NMStatePolicy: *fast
      KubeNode: { heron: { metadata: { labels: { rack: a, speed: high } } } }
    fires: { port: makes it a port of bond0 }
