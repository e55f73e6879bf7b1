base:
  data.enable-ipv6: false

cases:
  tunnel cannot become native:
    applied: {}
    config: { data.routing-mode: native, data.ipv4-native-routing-cidr: 10.0.0.0/8 }
    verdict: rejected
    fires: { mode: from tunnel to native }

  tunnel can become hybrid:
    applied: {}
    config: { data.routing-mode: hybrid }
    fires: []

  an upgrade that spells native routing the new way is no change:
    applied: { data.tunnel: disabled, data.ipv4-native-routing-cidr: 10.0.0.0/8 }
    config: { data.routing-mode: native, data.ipv4-native-routing-cidr: 10.0.0.0/8 }
    fires: []

  native routing needs a range for each family that is masqueraded:
    config: { data.routing-mode: native, data.enable-ipv6: null }
    verdict: rejected
    fires: [ipv4Range, ipv6Range]

  the ENI allocator finds the IPv4 range itself:
    config:
      { data.routing-mode: native, data.ipam: eni, data.enable-ipv6: true, data.ipv6-native-routing-cidr: 'fd00::/64' }
    fires: []

  the ip-masq-agent needs no range:
    config: { data.routing-mode: native, data.enable-ip-masq-agent: 'True' }
    fires: []
