ruleset: guarded.attachment

cases:
  a bridge port in a VLAN:
    config:
      spec.config: { type: bridge, bridge: br1, vlan: 40, mtu: 9000 }
    fires: []

  a mode belongs to its plugin:
    config:
      spec.config: { plugins: [{ type: macvlan, mode: bridge }, { type: ipvlan, mode: bridge }] }
    verdict: rejected
    fires: { plugins.mode: ipvlan has no mode bridge }

  numbers have no quotes:
    config:
      spec.config: { type: bridge, vlan: '40' }
    verdict: rejected
    fires: { numbers: vlan must be a number }

  a VLAN has twelve bits:
    config:
      spec.config: { type: bridge, vlan: 5000 }
    verdict: rejected
    fires: vlan

  an OVN network names its attachment:
    metadata: { name: blue, namespace: shop }
    config:
      spec.config: { type: ovn-k8s-cni-overlay, topology: layer2, netAttachDefName: shop/blue }
    fires: []

  an OVN network that was copied from another namespace:
    metadata: { name: blue, namespace: shop }
    config:
      spec.config: { type: ovn-k8s-cni-overlay, topology: layer2, netAttachDefName: lab/blue, ipam: { type: dhcp } }
    verdict: rejected
    fires: { ovnName: must be shop/blue, ovnIpam: ipam type }

  the node's interface carries the pods' packets:
    config:
      spec.config: { type: macvlan, master: eth1, mtu: 1500 }
    others: &policy
      NMStatePolicy: { card: { desiredState: { interfaces: [{ name: eth1, mtu: 1500 }] } } }
    fires: []

  it is too small for them:
    config:
      spec.config: { type: macvlan, master: eth1, mtu: 9000 }
    others: *policy
    fires: mtu
