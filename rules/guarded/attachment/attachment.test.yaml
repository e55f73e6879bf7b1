base:
  spec.config: '{"type": "macvlan", "master": "eth1"}'

cases:
  another layout is no change:
    applied: {}
    config:
      spec.config: '{ "master":"eth1",  "type":"macvlan" }'
    fires: []

  any other change is disruptive:
    applied: {}
    config:
      spec.config: { type: macvlan, master: eth2 }
    fires: configChange

  the config may be a file on the node:
    config: { spec.config: null }
    fires: []

  the config is JSON:
    config:
      spec.config: '{"type": "macvlan",}'
    verdict: rejected
    fires: { json: 'a comma with nothing after it at line 1, column 19' }

  it names a plugin:
    config:
      spec.config: { master: eth1 }
    verdict: rejected
    fires: type

  each plugin of a chain is checked:
    config:
      spec.config: { plugins: [{ type: tuning }, { type: macvlan, ipam: { type: whereabouts } }] }
    verdict: rejected
    fires: plugins.whereaboutsRanges

  another IPAM plugin's keys are its own:
    config:
      spec.config: { type: macvlan, ipam: { type: other, subnet: blue, range: wide } }
    fires: []

  a static address has a prefix length:
    config:
      spec.config:
        { type: macvlan, ipam: { type: static, addresses: [{ address: 192.0.2.7/24 }, { address: 192.0.2.8 }] } }
    verdict: rejected
    fires: { staticAddress: is 192.0.2.8 }

  host-local can split one subnet:
    config:
      spec.config:
        {
          type: macvlan,
          ipam:
            {
              type: host-local,
              subnet: 192.0.2.0/24,
              rangeStart: 192.0.2.2,
              rangeEnd: 192.0.2.99,
              ranges: [[{ subnet: 192.0.2.0/24, rangeStart: 192.0.2.100 }]],
            },
        }
    fires: []

  host-local's ranges cannot overlap:
    config:
      spec.config:
        {
          type: macvlan,
          ipam: { type: host-local, ranges: [[{ subnet: 192.0.2.0/24 }], [{ subnet: 192.0.2.128/25 }]] },
        }
    verdict: rejected
    fires: hostLocalOverlap

  host-local does not read range:
    config:
      spec.config: { type: macvlan, ipam: { type: host-local, range: 192.0.2.0/24 } }
    verdict: rejected
    fires: hostLocalRanges

  the runtime can supply host-local's ranges:
    config:
      spec.config: { type: macvlan, capabilities: { ipRanges: true }, ipam: { type: host-local } }
    fires: []

  Calico can supply host-local's subnet:
    config:
      spec.config: { type: macvlan, ipam: { type: host-local, subnet: usePodCidr } }
    fires: []

  each of host-local's ranges has a subnet:
    config:
      spec.config: { type: macvlan, ipam: { type: host-local, ranges: [[{ rangeStart: 192.0.2.2 }]] } }
    verdict: rejected
    fires: ranges.subnet

  host-local's subnet is a network with room for pods:
    config:
      spec.config: { type: macvlan, ipam: { type: host-local, subnet: 192.0.2.1/31 } }
    verdict: rejected
    fires: [subnetHostBits, subnetSize]

  host-local's bounds lie in the subnet:
    config:
      spec.config:
        { type: macvlan, ipam: { type: host-local, subnet: 192.0.2.0/24, rangeStart: 192.0.3.1, rangeEnd: last } }
    verdict: rejected
    fires: [rangeStart, rangeEnd]

  host-local's bounds are in order:
    config:
      spec.config:
        {
          type: macvlan,
          ipam: { type: host-local, subnet: 192.0.2.0/24, rangeStart: 192.0.2.200, rangeEnd: 192.0.2.20 },
        }
    verdict: rejected
    fires: rangeOrder

  whereabouts takes host bits, and a first and last address:
    config:
      spec.config:
        {
          type: macvlan,
          ipam: { type: whereabouts, range: 192.0.2.225/24, ipRanges: [{ range: 192.0.3.225-192.0.3.230/28 }] },
        }
    fires: []

  whereabouts needs a prefix length:
    config:
      spec.config: { type: macvlan, ipam: { type: whereabouts, range: 192.0.2.225-192.0.2.230 } }
    verdict: rejected
    fires: range

  each plugin of a chain has a type:
    config:
      spec.config: { plugins: [{ master: eth1 }, { type: tuning }] }
    verdict: rejected
    fires: chainType

  a gateway is a bare address:
    config:
      spec.config: { type: macvlan, ipam: { type: host-local, subnet: 192.0.2.0/24, gateway: 192.0.2.1/24 } }
    verdict: rejected
    fires: gateway

  a route leads to a CIDR:
    config:
      spec.config:
        { type: macvlan, ipam: { type: static, routes: [{ dst: 0.0.0.0/0, gw: 192.0.2.1 }, { dst: 198.51.100.7 }] } }
    verdict: rejected
    fires: route
