base:
  data.ipam: kubernetes
  data.enable-ipv6: false
  data.enable-ipv4-masquerade: false
  data.kube-proxy-replacement: 'true'

cases:
  handing Services back to kube-proxy is disruptive:
    applied: {}
    config: { data.kube-proxy-replacement: 'false' }
    fires: replacementChange

  strict is the old word for true:
    applied: { data.kube-proxy-replacement: strict }
    fires: []

  something must carry Services:
    config: { data.kube-proxy-replacement: null }
    others:
      {
        KubeadmConfig:
          {
            kubeadm-config:
              { ClusterConfiguration: { networking: { podSubnet: 10.244.0.0/16 }, proxy: { disabled: true } } },
          },
      }
    fires: kubeProxy

  direct server return does not pass through VXLAN:
    config: { data.bpf-lb-mode: dsr }
    verdict: rejected
    fires: dsrTunnel

  it passes through Geneve:
    applied: { data.tunnel-protocol: geneve }
    config: { data.bpf-lb-mode: dsr, data.tunnel-protocol: geneve, data.bpf-lb-dsr-dispatch: geneve }
    fires: modeChange

  the Geneve dispatch needs that protocol, even with native routing:
    applied: { data.routing-mode: native, data.bpf-lb-mode: dsr }
    config: { data.routing-mode: native, data.bpf-lb-mode: dsr, data.bpf-lb-dsr-dispatch: geneve }
    verdict: rejected
    fires: [dsrDispatch, dispatchChange]

  the usual dispatch works with native routing:
    applied: { data.routing-mode: native, data.bpf-lb-mode: dsr }
    config: { data.routing-mode: native, data.bpf-lb-mode: dsr }
    fires: []

  turning XDP on is disruptive:
    applied: {}
    config: { data.bpf-lb-acceleration: native }
    fires: accelerationOn

  XDP that stays on is left alone:
    applied: { data.bpf-lb-acceleration: native }
    config: { data.bpf-lb-acceleration: native }
    fires: []
