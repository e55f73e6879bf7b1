cases:
  a bond under a VLAN, with a route and numbers in quotes:
    config:
      .interfaces:
        - { name: bond0, type: bond, mtu: '9000', link-aggregation: { mode: 802.3ad, port: [eth1, eth2] } }
        - { name: eth1, type: ethernet, ipv4: { enabled: false } }
        - {
            name: bond0.40,
            type: vlan,
            mtu: 9000,
            vlan: { base-iface: bond0, id: '40' },
            ipv4: { enabled: 'true', dhcp: true },
          }
      .routes.config: [{ destination: 198.51.100.0/24, next-hop-interface: bond0.40 }]
    fires: []

  an OVS bridge has an internal interface of its own name:
    config:
      .interfaces:
        - { name: br1, type: ovs-bridge, bridge: { port: [{ name: eth1 }, { name: br1 }] } }
        - { name: br1, type: ovs-interface, ipv4: { enabled: true, dhcp: true } }
    fires: []

  values that are captured from the node are not judged:
    config:
      .interfaces:
        - name: br1
          type: linux-bridge
          ipv4: '{{ capture.nic.interfaces.0.ipv4 }}'
          bridge: { port: [{ name: '{{ capture.nic.interfaces.0.name }}' }] }
      .routes.config: '{{ capture.moved.routes.running }}'
    fires: []

  all the interfaces may be captured:
    config: { .interfaces: '{{ capture.ethernets.interfaces }}' }
    fires: []

  a selector that matches a node:
    config: { spec.nodeSelector: { rack: a } }
    others: { KubeNode: { heron: { metadata: { labels: { rack: a } } } } }
    fires: []

  a selector that matches none:
    config: { spec.nodeSelector: { rack: b } }
    others: { KubeNode: { heron: { metadata: { labels: { rack: a } } } } }
    fires: nodeSelector

  a route needs its interface:
    config:
      .interfaces: [{ name: eth1, type: ethernet, ipv4: { enabled: false } }]
      .routes.config: [{ destination: 198.51.100.0/24, next-hop-interface: eth1 }]
    verdict: rejected
    fires: routeInterface

  a route leads to a CIDR:
    config: { .routes.config: [{ destination: default, next-hop-interface: eth1 }] }
    verdict: rejected
    fires: routeDestination

  values that no node takes:
    config:
      .interfaces:
        - { name: eth1, state: present }
        - { name: enp175s0f1np1.4095, type: vlan, vlan: { base-iface: enp175s0f1np1, id: 4095 } }
        - { name: eth2, ipv4: { enabled: true, address: [{ ip: 'fd00::1', prefix-length: 64 }] } }
    verdict: rejected
    fires: [state, nameLength, vlanId, addressFamily]

  a port has no address:
    config:
      .interfaces:
        - { name: br1, type: linux-bridge, bridge: { port: [{ name: eth1 }] } }
        - { name: eth1, type: ethernet, ipv4: { enabled: true, dhcp: true } }
    verdict: rejected
    fires: { portAddress: eth1 is a port of br1 }

  a VRF's port keeps its address:
    config:
      .interfaces:
        - { name: red, type: vrf }
        - { name: eth1, type: ethernet, controller: red, ipv4: { enabled: true, dhcp: true } }
    fires: []

  a port has one owner:
    config:
      .interfaces:
        - {
            name: br1,
            type: ovs-bridge,
            bridge: { port: [{ name: pair, link-aggregation: { port: [{ name: eth1 }] } }] },
          }
        - { name: bond0, type: bond, link-aggregation: { ports: [eth1] } }
    verdict: rejected
    fires: portTwice

  a VLAN needs its parent:
    config:
      .interfaces:
        - { name: bond0, type: bond, state: absent }
        - { name: bond0.40, type: vlan, vlan: { base-iface: bond0, id: 40 } }
    verdict: rejected
    fires: parentRemoved
