base:
  spec.bgpInstances:
    - name: main
      localASN: 64620
      peers: [{ name: router, peerASN: 64600, peerAddress: 192.0.2.1, peerConfigRef: { name: core } }]

cases:
  a peer config that is not in the input may exist:
    applied: {}
    fires: []

  a peer config that is renamed leaves the peer without one:
    applied: {}
    othersBefore: { CiliumBGPPeer: { core: {} } }
    others: { CiliumBGPPeer: { renamed: {} } }
    fires: { peerConfig: core }

  two objects cannot select one node:
    others:
      KubeNode: { alder: { metadata: { labels: { rack: a } } } }
      CiliumBGPCluster: { rack-a: { nodeSelector: { matchLabels: { rack: a } } } }
    fires: { sharedNodes: rack-a }

  other AS numbers are disruptive:
    applied: {}
    config: { 'spec.bgpInstances[0].localASN': 64621, 'spec.bgpInstances[0].peers[0].peerASN': 64601 }
    fires: [localASNChange, peerASNChange]

  so is another router:
    applied: {}
    config: { 'spec.bgpInstances[0].peers[0].peerAddress': 192.0.2.2 }
    fires: { peersLost: 192.0.2.1 }

  the last one is needed:
    removed: true
    fires: removed

  L2 announcements can take over:
    removed: true
    others: { CiliumL2Policy: { lan: { loadBalancerIPs: true } } }
    fires: []
