base:
  '.["cluster-cidr"]': 100.64.0.0/16
  '.["node-ip"]': 192.0.2.11
  '.["flannel-backend"]': vxlan

cases:
  a server that agrees with another:
    applied: {}
    config: &joining { .server: 'https://192.0.2.10:6443' }
    others: { K3sConfig: { first.yaml: { cluster-cidr: 100.64.0.0/16 } } }
    fires: []

  a server that does not:
    config: *joining
    others: { K3sConfig: { first.yaml: { cluster-cidr: 100.64.0.0/16, flannel-backend: wireguard-native } } }
    fires: { serversAgree: flannel-backend }

  a node has an address of each family:
    config: { '.["node-ip"]': 'fd00::11' }
    verdict: rejected
    fires: nodeFamilies

  the node's network lies in the default Service range:
    config: { '.["node-ip"]': 10.43.7.11 }
    fires: { nodeInRange: 10.43.0.0/16 }

  the DNS address follows the Service range:
    config: { '.["service-cidr"]': 10.96.0.0/16, '.["cluster-dns"]': 10.43.0.10 }
    fires: dnsInServices

  a backend that was removed:
    config: { '.["flannel-backend"]': wireguard }
    verdict: rejected
    fires: backend

  another backend, and no kube-proxy, are disruptive:
    applied: {}
    config: { '.["flannel-backend"]': none, '.["disable-kube-proxy"]': true }
    fires: [backendChange, proxyChange]

  the default backend can be left out:
    applied: {}
    config: { '.["flannel-backend"]': null }
    fires: []
