base:
  data.ipam: kubernetes
  data.enable-ipv6: false

cases:
  writing the defaults out is no change:
    applied: {}
    config: { data.enable-ipv4-masquerade: true, data.enable-bpf-masquerade: false }
    fires: []

  turning masquerading off is disruptive:
    applied: { data.enable-ipv6: true }
    config: { data.enable-ipv6: true, data.enable-ipv4-masquerade: false, data.enable-ipv6-masquerade: false }
    fires: [ipv4Change, ipv6Change]

  a family that is off has nothing to masquerade:
    applied: {}
    config: { data.enable-ipv6-masquerade: false }
    fires: []

  moving to BPF is disruptive:
    applied: { data.enable-ipv6: true, data.enable-egress-gateway: true }
    config: { data.enable-ipv6: true, data.enable-bpf-masquerade: true, data.enable-egress-gateway: true }
    fires: bpfChange

  BPF does not take the options of iptables:
    config:
      data.enable-bpf-masquerade: true
      data.egress-masquerade-interfaces: eth0
      data.enable-masquerade-to-route-source: true
    verdict: rejected
    fires: [interfaces, routeSource]

  the ip-masq-agent and the egress gateway need BPF:
    config: { data.enable-ip-masq-agent: true, data.enable-egress-gateway: true }
    verdict: rejected
    fires: [agent, egressGateway]
