base:
  .server: https://192.0.2.10:6443

cases:
  a server that agrees with another:
    config: { '.["cluster-cidr"]': 100.64.0.0/16 }
    others: { K3sConfig: &first { first.yaml: { cluster-cidr: 100.64.0.0/16 } } }
    fires: []

  an agent has no ranges:
    others: { K3sConfig: *first }
    fires: []

  a server that has none falls back to the defaults:
    config: { '.["node-name"]': ibis }
    others:
      K3sConfig: *first
      KubeNode: { ibis: { metadata: { labels: { node-role.kubernetes.io/control-plane: 'true' } } } }
    fires: { serversAgree: cluster-cidr }

  a server with another backend:
    config: { '.["flannel-backend"]': host-gw }
    others: { K3sConfig: { first.yaml: { flannel-backend: wireguard-native } } }
    fires: { serversAgree: flannel-backend }
