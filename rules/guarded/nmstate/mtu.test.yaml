base:
  .interfaces: [{ name: jumbo, type: vlan, mtu: 9000, vlan: { base-iface: eth1, id: 40 }, ipv6: { enabled: true } }]

cases:
  a parent that is not known is not judged:
    fires: []

  a VLAN cannot pass its parent on the node:
    others:
      NMStateNode: &nodes
        heron:
          status:
            currentState:
              interfaces:
                - { name: eth0, type: ethernet, mtu: 9000 }
                - { name: eth1, type: ethernet, mtu: 1500, min-mtu: 68, max-mtu: 9216 }
              routes: { running: [{ destination: 0.0.0.0/0, next-hop-interface: eth0 }] }
    verdict: rejected
    fires: { parent: eth1 has 1500 }

  another policy may raise the parent:
    others:
      NMStateNode: *nodes
      NMStatePolicy: { card: { desiredState: { interfaces: [{ name: eth1, type: ethernet, mtu: 9000 }] } } }
    fires: []

  a card has a largest MTU:
    config: { .interfaces: [{ name: eth1, mtu: 9600 }] }
    others: { NMStateNode: *nodes }
    verdict: rejected
    fires: { limits: 68 to 9216 on heron }

  a smaller MTU on the uplink drops the pods' packets:
    config: { .interfaces: [{ name: eth0, mtu: 1500 }] }
    others: { NMStateNode: *nodes }
    verdict: accepted
    fires: uplinkLowered

  IPv6 needs 1280:
    config: { '.interfaces[0].mtu': 1200 }
    verdict: rejected
    fires: ipv6
