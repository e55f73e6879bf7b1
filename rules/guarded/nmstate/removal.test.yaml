base:
  .interfaces:
    [{ name: br1, type: linux-bridge, ipv4: { enabled: true, dhcp: true }, bridge: { port: [{ name: eth1 }] } }]

cases:
  a removed bridge leaves its port down:
    applied: {}
    config: { .interfaces: [{ name: br1, state: absent }] }
    fires: { portsLeftDown: eth1 }

  the port gets the address back:
    applied: {}
    config: { .interfaces: [{ name: br1, state: absent }, { name: eth1, ipv4: { enabled: true, dhcp: true } }] }
    fires: []

  OVN's bridge stays up:
    config: { .interfaces: [{ name: br-ex, state: absent }] }
    fires: ovnBridge

  an attachment needs its bridge:
    config: { .interfaces: [{ name: br1, state: absent }] }
    others: { Attachment: { shop/vms: { config: { type: bridge, bridge: br1 } } } }
    fires: { inUse: vms }

  another bond mode is disruptive:
    applied: { .interfaces: [{ name: bond0, type: bond, link-aggregation: { mode: active-backup } }] }
    config: { .interfaces: [{ name: bond0, type: bond, link-aggregation: { mode: 802.3ad } }] }
    fires: bondMode
