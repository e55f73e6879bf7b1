base:
  spec.addresses: [{ ip: 192.0.2.7/24, gateway: 192.0.2.1 }]

cases:
  an address is enough:
    fires: []
    expressed: { spec.mode: Redirect, spec.networkInterface.macvlan.mode: Bridge }

  no address:
    config: { spec.addresses: [] }
    verdict: rejected
    fires: schema.required

  an address without its prefix length:
    config: { 'spec.addresses[0].ip': 192.0.2.7 }
    verdict: rejected
    fires: schema.type

  no gateway:
    config: { 'spec.addresses[0].gateway': null }
    verdict: rejected
    fires: gateway

  a gateway of the other family:
    config: { 'spec.addresses[0].gateway': '2001:db8::1' }
    verdict: rejected
    fires: gatewayFamily

  a second address:
    config: { spec.addresses: [{ ip: 192.0.2.7/24, gateway: 192.0.2.1 }, { ip: 192.0.2.8/24 }] }
    verdict: accepted
    fires: furtherAddresses

  a master:
    config: { spec.networkInterface.macvlan.master: bond0.100 }
    verdict: accepted

  a master that is too long for Linux:
    config: { spec.networkInterface.macvlan.master: sixteen-letters! }
    verdict: rejected
    fires: master
