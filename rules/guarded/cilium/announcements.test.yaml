base:
  data.ipam: kubernetes
  data.enable-ipv6: false
  data.kube-proxy-replacement: 'true'

cases:
  L2 announcements need Cilium to carry Services:
    config: { data.enable-l2-announcements: true, data.kube-proxy-replacement: 'false' }
    fires: l2Services

  turning L2 announcements on is free:
    applied: {}
    config: { data.enable-l2-announcements: true }
    fires: []

  turning them off is disruptive:
    applied: { data.enable-l2-announcements: true, data.enable-bgp-control-plane: true }
    fires: [l2Off, bgpOff]

  unless nothing uses them:
    applied: { data.enable-l2-announcements: true, data.enable-bgp-control-plane: true }
    listed: [CiliumL2Policy, CiliumBGPCluster]
    fires: []

  turning the proxy off is disruptive:
    applied: {}
    config: { data.enable-l7-proxy: false }
    fires: proxyOff

  moving Envoy breaks the connections that it carries:
    applied: { data.enable-envoy-config: true }
    config: { data.enable-envoy-config: true, data.external-envoy-proxy: true }
    fires: envoyChange

  settings that stay are left alone:
    applied: { data.enable-envoy-config: true, data.enable-l7-proxy: false }
    config: { data.enable-envoy-config: true, data.enable-l7-proxy: false }
    fires: []
