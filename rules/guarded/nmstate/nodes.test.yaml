base:
  .interfaces:
    [{ name: eth1, type: ethernet, ipv4: { enabled: true, address: [{ ip: 198.51.100.7, prefix-length: 24 }] } }]

cases:
  one node has the interface, and gets the address:
    config: { spec.nodeSelector: { kubernetes.io/hostname: heron } }
    others: &cluster
      KubeNode:
        heron: { metadata: { labels: { kubernetes.io/hostname: heron } } }
        ibis: { metadata: { labels: { kubernetes.io/hostname: ibis } } }
      NMStateNode:
        heron: { status: { currentState: { interfaces: [{ name: eth1, type: ethernet }] } } }
        ibis: { status: { currentState: { interfaces: [{ name: ens4, type: ethernet }] } } }
    fires: []

  every node gets the address, and one lacks the interface:
    others: *cluster
    fires: { addressOnEachNode: 2 nodes, exists: no interface eth1 on ibis }

  all nodes may have the same address on a dummy:
    config:
      .interfaces:
        [{ name: dns0, type: dummy, ipv4: { enabled: true, address: [{ ip: 198.51.100.7, prefix-length: 32 }] } }]
    others: *cluster
    fires: []

  a policy that was copied for another node:
    config: { spec.nodeSelector: { kubernetes.io/hostname: heron } }
    others:
      NMStatePolicy:
        ibis:
          nodeSelector: { kubernetes.io/hostname: ibis }
          desiredState:
            {
              interfaces:
                [{ name: eth1, type: ethernet, ipv4: { address: [{ ip: 198.51.100.7, prefix-length: 24 }] } }],
            }
    fires: addressTwice
