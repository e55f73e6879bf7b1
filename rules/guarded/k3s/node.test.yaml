base:
  '.["cluster-cidr"]': 100.64.0.0/16
  '.["node-ip"]': 192.0.2.11

cases:
  a node beside the ranges:
    fires: []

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

  the first address of the range is the API server's:
    config: { '.["cluster-dns"]': 10.43.0.1 }
    verdict: rejected
    fires: dnsTaken

  the second family may be appended:
    config:
      '.["cluster-cidr"]': '100.64.0.0/16,fd00:42::/56'
      '.["service-cidr"]': '100.65.0.0/16,fd00:43::/112'
      '.["node-ip"]': 192.0.2.7
      '.["node-ip+"]': '2001:db8::7'
    fires: []
