base:
  '.["flannel-backend"]': vxlan

cases:
  the default backend can be left out:
    applied: {}
    config: { '.["flannel-backend"]': null }
    fires: []

  a backend that was removed:
    config: { '.["flannel-backend"]': wireguard }
    verdict: rejected
    fires: backend

  another backend, and no kube-proxy, are disruptive:
    applied: {}
    config: { '.["flannel-backend"]': none, '.["disable-kube-proxy"]': true }
    fires: [backendChange, proxyChange]

  Flannel needs kube-proxy:
    config: { '.["disable-kube-proxy"]': 'true' }
    fires: { proxyNeeded: Flannel }

  so does RKE2's Canal:
    config: { '.["flannel-backend"]': null, .cni: canal, '.["disable-kube-proxy"]': true }
    fires: { proxyNeeded: canal }
