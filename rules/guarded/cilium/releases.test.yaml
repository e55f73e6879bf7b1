base:
  data.ipam: kubernetes
  data.enable-ipv6: false
  data.ipv4-native-routing-cidr: 10.0.0.0/8

cases:
  nothing is said of an unknown version:
    config: { data.tunnel: disabled, data.kube-proxy-replacement: strict }
    fires: []

  old words stop working:
    config: { data.tunnel: disabled, data.kube-proxy-replacement: strict }
    facts: { versions: { Cilium: 1.16.3 } }
    verdict: rejected
    fires: [tunnel, replacement]

  BPF masquerading needed NodePort, and BIG TCP native routing:
    config: { data.enable-bpf-masquerade: true, data.enable-ipv4-big-tcp: true }
    facts: { versions: { Cilium: 1.18.2 } }
    verdict: rejected
    fires: [bpfMasquerade, bigTcp]

  with those, they worked:
    config:
      data.enable-bpf-masquerade: true
      data.enable-node-port: true
      data.enable-ipv4-big-tcp: true
      data.routing-mode: native
    facts: { versions: { Cilium: 1.18.2 } }
    fires: []

  BPF masquerading now stands alone:
    config: { data.enable-bpf-masquerade: true }
    facts: { versions: { Cilium: 1.19.0 } }
    fires: []

  NodePort no longer does:
    config: { data.enable-node-port: true }
    facts: { versions: { Cilium: 1.19.0 } }
    fires: nodePort
