base:
  .nodeSelector: all()
  .peerSelector: has(reflector)

cases:
  the last reflector loses its label while the mesh is off:
    applied: {}
    othersBefore: { KubeNode: { alder: { metadata: { labels: { reflector: '' } } } } }
    others:
      KubeNode: { alder: { metadata: { labels: {} } } }
      CalicoBGPConfiguration: { default: { nodeToNodeMeshEnabled: false } }
      CalicoIPPool: { pods: { cidr: 10.48.0.0/16, ipipMode: Always } }
    verdict: rejected
    fires: { routes: alder }

  with the mesh on, only its sessions are lost:
    applied: {}
    othersBefore: { KubeNode: { alder: { metadata: { labels: { reflector: '' } } } } }
    others: { KubeNode: { alder: { metadata: { labels: {} } } } }
    verdict: accepted
    fires: sessions

  nodes that are not in the input may exist:
    applied: {}
    others:
      CalicoBGPConfiguration: { default: { nodeToNodeMeshEnabled: false } }
      CalicoIPPool: { pods: { cidr: 10.48.0.0/16, ipipMode: Always } }
    fires: []

  each end is given in one way:
    config: { .node: alder, .peerIP: 192.0.2.1 }
    verdict: rejected
    fires: [oneSide, otherSide]

  a selector must be valid:
    config: { .peerSelector: 'reflector: true' }
    verdict: rejected
    fires: selector

  another router is disruptive:
    applied: { .peerSelector: null, .peerIP: 192.0.2.1 }
    config: { .peerSelector: null, .peerIP: 192.0.2.2 }
    fires: routerChange

  the last peer is needed while the mesh is off:
    removed: true
    others:
      CalicoBGPConfiguration: { default: { nodeToNodeMeshEnabled: false } }
      CalicoIPPool: { pods: { cidr: 10.48.0.0/16, ipipMode: Always } }
    verdict: rejected
    fires: last

  with the mesh on, it can go:
    removed: true
    fires: []
