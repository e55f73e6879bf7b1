cases:
  a spare interface can go down:
    config: { .interfaces: [{ name: eth1, state: down }] }
    others: &dhcp
      NMStateNode:
        heron:
          status:
            currentState:
              interfaces:
                - { name: eth0, type: ethernet, ipv4: { dhcp: true } }
                - { name: eth1, type: ethernet }
              routes:
                running:
                  - { destination: 0.0.0.0/0, next-hop-interface: eth0, table-id: 254 }
                  - { destination: 0.0.0.0/0, next-hop-interface: eth1, table-id: 7 }
    fires: []

  the uplink cannot go down:
    config: { .interfaces: [{ name: eth0, state: down }] }
    others: *dhcp
    verdict: rejected
    fires: { defaultRoute: 'takes down eth0, and so leaves heron' }

  a policy for another node is not judged by this one:
    config: { spec.nodeSelector: { kubernetes.io/hostname: ibis }, .interfaces: [{ name: eth0, state: down }] }
    others: *dhcp
    fires: []

  the uplink keeps its IP family:
    config: { .interfaces: [{ name: eth0, ipv4: { enabled: false } }] }
    others: *dhcp
    verdict: rejected
    fires: { defaultRoute: turns off IPv4 }

  a bridge on the uplink needs an address:
    config: { .interfaces: [{ name: br1, type: linux-bridge, bridge: { port: [{ name: eth0 }] } }] }
    others: *dhcp
    verdict: rejected
    fires: { defaultRoute: makes eth0 a port of br1 }

  a bridge that takes over is a disruption:
    config:
      .interfaces:
        [{ name: br1, type: linux-bridge, ipv4: { enabled: true, dhcp: true }, bridge: { port: [{ name: eth0 }] } }]
    others: *dhcp
    verdict: accepted
    fires: moved

  a static address needs a route:
    config:
      .interfaces:
        &static [{ name: eth0, ipv4: { enabled: true, dhcp: false, address: [{ ip: 192.0.2.11, prefix-length: 24 }] } }]
    others: *dhcp
    verdict: rejected
    fires: { defaultRoute: removes the gateway of eth0 }

  a static address needs name servers too:
    config:
      .interfaces: *static
      .routes.config: &gateway [{ destination: 0.0.0.0/0, next-hop-interface: eth0, next-hop-address: 192.0.2.1 }]
    others: *dhcp
    fires: nameServers

  a static address with both:
    config: { .interfaces: *static, .routes.config: *gateway, '.["dns-resolver"].config.server': [192.0.2.53] }
    others: *dhcp
    fires: []

  one port of the uplink's bond can go down:
    config: { .interfaces: [{ name: eth0, state: down }] }
    others: &layered
      NMStateNode:
        heron:
          status:
            currentState:
              interfaces:
                - { name: br-ex, type: ovs-interface }
                - {
                    name: br-ex,
                    type: ovs-bridge,
                    bridge: { port: [{ name: br-ex }, { name: bond0.9 }, { name: patch-br-ex }] },
                  }
                - { name: bond0.9, type: vlan, vlan: { base-iface: bond0 } }
                - { name: bond0, type: bond, link-aggregation: { port: [eth0, eth1] } }
                - { name: eth0, type: ethernet }
                - { name: eth1, type: ethernet }
                - { name: eth2, type: ethernet }
              routes: { running: [{ destination: 0.0.0.0/0, next-hop-interface: br-ex, table-id: 254 }] }
    fires: []

  both cannot:
    config: { .interfaces: [{ name: eth0, state: down }, { name: eth1, state: absent }] }
    others: *layered
    verdict: rejected
    fires: { defaultRoute: 'takes eth0, eth1 away from br-ex' }

  the bond can move to another card:
    config:
      .interfaces:
        - { name: bond0, type: bond, link-aggregation: { port: [eth2] } }
        - { name: eth0, state: down }
        - { name: eth1, state: down }
    others: *layered
    fires: []

  another bridge cannot take the uplink's port:
    config: { .interfaces: [{ name: br1, type: linux-bridge, bridge: { port: [{ name: bond0.9 }] } }] }
    others: *layered
    verdict: rejected
    fires: { defaultRoute: takes bond0.9 away from br-ex }

  a bridge can share the parent of the uplink's VLAN:
    config: { .interfaces: [{ name: br1, type: linux-bridge, bridge: { port: [{ name: bond0 }] } }] }
    others: *layered
    fires: []

  a static default route cannot be removed:
    config: { .routes.config: [{ next-hop-interface: br-ex, state: absent }] }
    others: *layered
    verdict: rejected
    fires: defaultRoute
