cases:
  writing the defaults out is no change:
    applied: {}
    config: { .nodeToNodeMeshEnabled: true, .asNumber: 64512 }
    fires: []

  turning the mesh off, or another AS number, is disruptive:
    applied: {}
    config: { .nodeToNodeMeshEnabled: false, .asNumber: 64620 }
    verdict: accepted
    fires: [meshOff, asNumberChange]

  without the mesh, the pods' routes need a peer:
    applied: {}
    config: { .nodeToNodeMeshEnabled: false }
    listed: [CalicoBGPPeer]
    others: { CalicoIPPool: { pods: { cidr: 10.48.0.0/16, ipipMode: Always } } }
    verdict: rejected
    fires: peers

  VXLAN needs neither:
    applied: { .nodeToNodeMeshEnabled: false }
    config: { .nodeToNodeMeshEnabled: false }
    listed: [CalicoBGPPeer]
    others: { CalicoIPPool: { pods: { cidr: 10.48.0.0/16, vxlanMode: Always } } }
    fires: []

  announcing less is disruptive:
    applied: { .serviceLoadBalancerIPs: [{ cidr: 192.0.2.0/24 }] }
    config: { .serviceLoadBalancerIPs: [{ cidr: 192.0.2.0/25 }] }
    fires: { announcedLost: 192.0.2.128 }

  so is removing settings:
    removed: true
    config: { .asNumber: 64620 }
    fires: removed

  the defaults can be removed:
    removed: true
    fires: []
