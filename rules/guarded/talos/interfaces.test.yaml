base:
  spec.version: v1alpha1
  .type: controlplane
  .network.interfaces:
    - interface: bond0
      bond: { interfaces: [eth0, eth1] }
      mtu: 1500
      addresses: [192.0.2.11/24]
      routes: [{ network: 0.0.0.0/0, gateway: 192.0.2.1 }]
      vip: { ip: 192.0.2.10 }
    - { interface: eth0, mtu: 1500 }

cases:
  a bond with a shared address:
    applied: {}
    config: { .kubelet.nodeIP.validSubnets: [192.0.2.0/24, '!192.0.2.10/32'] }
    fires: []

  the node's only address lies in the default Service range:
    config: { .network.interfaces: &inside [{ interface: eth0, addresses: [10.100.0.20/24] }] }
    verdict: rejected
    fires: { noAddressLeft: 10.96.0.0/12 }

  a patch says nothing of the ranges:
    config: { spec.version: null, .network.interfaces: *inside }
    fires: []

  one of two addresses lies there:
    config: { '.network.interfaces[0].addresses': [192.0.2.11/24, 10.244.9.9/24] }
    fires: addressInRange

  another address is disruptive:
    applied: {}
    config: { '.network.interfaces[0].addresses': [192.0.2.12/24] }
    fires: { addressChange: 192.0.2.11 }

  the kubelet finds no address:
    config: { .kubelet.nodeIP.validSubnets: [198.51.100.0/24] }
    fires: nodeIP

  an address with no prefix length reaches no gateway:
    config: { '.network.interfaces[0].addresses': [192.0.2.11] }
    fires: gateway

  a route to the gateway itself does:
    config:
      .network.interfaces[0].addresses: [192.0.2.11/32]
      .network.interfaces[0].routes: [{ network: 192.0.2.1/32 }, { gateway: 192.0.2.1 }]
    fires: []

  what Talos refuses:
    config:
      .type: worker
      .network.interfaces[1].addresses: [192.0.2.300/24]
      .network.interfaces[0].vlans: [{ vlanId: 40, mtu: 9000 }]
    verdict: rejected
    fires: [addresses, portAddress, vlanMtu, vipOnWorker]

  the shared address is no node's own:
    config: { '.network.interfaces[0].vip.ip': 192.0.2.11 }
    verdict: rejected
    fires: vipTaken

  an interface with only a shared address loses DHCP:
    config: { .network.interfaces: &shared [{ interface: eth0, vip: { ip: 192.0.2.10 } }] }
    fires: vipAlone

  another patch may give it its address:
    config: { .network.interfaces: *shared }
    others: { TalosConfig: { heron.yaml: { machine: { network: { interfaces: [{ interface: eth0, dhcp: true }] } } } } }
    fires: []

  a route and a VLAN may have keys that no rule reads:
    config:
      .network.interfaces[0].routes: [{ gateway: 192.0.2.1, metric: 1024 }]
      .network.interfaces[0].vlans: [{ vlanId: 40, routes: [{ network: 198.51.100.0/24 }] }]
    fires: []

  the shared address is in no pool:
    others: { MetalLBPool: { lan: { addresses: [192.0.2.2-192.0.2.10] } } }
    fires: vipInPool
