cases:
  a new kube-proxy config has another mode:
    applied: {}
    othersBefore: {}
    others: &ipvs { KubeProxyConfigMap: { kube-proxy: { config.conf: { mode: ipvs } } } }
    fires: { proxyMode: from iptables to ipvs }

  without its config, kube-proxy goes back to the default:
    applied: {}
    othersBefore: *ipvs
    others: {}
    fires: { proxyMode: from ipvs to iptables }

  the config goes with kube-proxy:
    applied: { .proxy.disabled: true }
    config: { .proxy.disabled: true }
    othersBefore: *ipvs
    others: {}
    fires: []

  a config that stays answers for its own edit:
    applied: {}
    othersBefore: { KubeProxyConfigMap: { kube-proxy: { config.conf: { mode: iptables } } } }
    others: *ipvs
    fires: []

  new configs may repeat the defaults, and nftables cleans up by itself:
    applied: {}
    othersBefore: {}
    others:
      KubeProxyConfigMap: { kube-proxy: { config.conf: { mode: nftables } } }
      KubeletConfigMap: { kubelet-config: { kubelet: { clusterDNS: [10.96.0.10] } } }
    fires: []

  a new kubelet config has another name server:
    applied: {}
    othersBefore: {}
    others: { KubeletConfigMap: { kubelet-config: { kubelet: { clusterDNS: [169.254.20.10] } } } }
    fires: { clusterDNS: 169.254.20.10 }
