base:
  .interfaces: [{ name: eth1, ipv4: { enabled: true, dhcp: false, address: [{ ip: 192.0.2.11, prefix-length: 24 }] } }]

cases:
  the node's address can be made static:
    others: &heron
      KubeNode: { heron: { status: { addresses: [{ type: InternalIP, address: 192.0.2.11 }] } } }
      NMStateNode:
        heron:
          status:
            currentState:
              { interfaces: [{ name: eth1, type: ethernet, ipv4: { dhcp: true, address: [{ ip: 192.0.2.11 }] } }] }
    fires: []

  it cannot be replaced:
    config:
      .interfaces:
        [{ name: eth1, ipv4: { enabled: true, dhcp: false, address: [{ ip: 192.0.2.55, prefix-length: 24 }] } }]
    others: *heron
    fires: { kept: 192.0.2.11 of heron }

  another can be added beside DHCP:
    config: { .interfaces: [{ name: eth1, ipv4: { enabled: true, address: [{ ip: 192.0.2.55, prefix-length: 24 }] } }] }
    others: *heron
    fires: []

  a bridge on its interface must take it over:
    config: { .interfaces: [{ name: br1, type: linux-bridge, bridge: { port: [{ name: eth1 }] } }] }
    others: *heron
    fires: kept
