base:
  data.ipam: kubernetes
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
    config: { data.routing-mode: native, data.enable-ip-masq-agent: 'True', data.enable-bpf-masquerade: true }
    fires: []

  the ENI allocator cannot tunnel:
    config: { data.ipam: eni }
    verdict: rejected
    fires: eni

  another protocol is one disruption, though the port follows it:
    applied: {}
    config: { data.tunnel-protocol: geneve }
    fires: protocolChange
    expressed: { data.tunnel-port: 6081 }

  another port is disruptive:
    applied: {}
    config: { data.tunnel-port: 4789 }
    fires: portChange

  port 0 is the usual port:
    applied: { data.tunnel-port: 8472 }
    config: { data.tunnel-port: 0 }
    fires: []

  direct routes are for native routing:
    config: { data.auto-direct-node-routes: true }
    verdict: rejected
    fires: directRoutes

  taking the direct routes away is disruptive, and skipping nodes needs them:
    applied: { data.routing-mode: native, data.enable-ipv4-masquerade: false, data.auto-direct-node-routes: true }
    config:
      { data.routing-mode: native, data.enable-ipv4-masquerade: false, data.direct-routing-skip-unreachable: true }
    fires: [directRoutesOff, skipUnreachable]

  direct routes may skip nodes:
    config:
      data.routing-mode: native
      data.enable-ipv4-masquerade: false
      data.auto-direct-node-routes: true
      data.direct-routing-skip-unreachable: true
    fires: []

  the native range is of its own family:
    config: { data.ipv4-native-routing-cidr: 'fd00::/64' }
    verdict: rejected
    fires: ipv4.family

  the native range holds every node's pods:
    config: { data.routing-mode: native, data.ipv4-native-routing-cidr: 10.60.0.0/16 }
    others: { KubeNode: { alder: { spec: { podCIDRs: [10.70.0.0/24] } } } }
    fires: { ipv4.pods: 10.70.0.0/24 }

  the native range holds the pool:
    config:
      data.ipam: cluster-pool
      data.cluster-pool-ipv4-cidr: 10.0.0.0/8
      data.routing-mode: native
      data.ipv4-native-routing-cidr: 10.244.0.0/16
    fires: { ipv4.pods: 10.0.0.0/8 }

  a narrower native range is disruptive:
    applied: { data.routing-mode: native, data.ipv4-native-routing-cidr: 10.0.0.0/8 }
    config: { data.routing-mode: native, data.ipv4-native-routing-cidr: 10.60.0.0/16 }
    fires: ipv4.narrowed

  a wider one is not:
    applied: { data.routing-mode: native, data.ipv4-native-routing-cidr: 10.60.0.0/16 }
    config: { data.routing-mode: native, data.ipv4-native-routing-cidr: 10.0.0.0/8 }
    fires: []
