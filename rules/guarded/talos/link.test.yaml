base:
  .name: bond0.70
  .parent: bond0
  .mtu: 9000
  .addresses: [{ address: 192.0.2.11/24 }]

cases:
  a VLAN on a parent that is large enough:
    config: { .routes: [{ gateway: 192.0.2.1 }, { gateway: 'fe80::1' }] }
    others: { TalosLink: { bond.yaml: { name: bond0, mtu: 9000 } } }
    fires: []

  a VLAN on one that is not:
    others: { TalosLink: { bond.yaml: { name: bond0, mtu: 1500 } } }
    fires: vlanMtu

  a gateway in another subnet:
    config: { .routes: [{ gateway: 192.0.3.1 }] }
    fires: gateway
