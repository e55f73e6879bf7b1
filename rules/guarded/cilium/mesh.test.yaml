base:
  data.ipam: kubernetes
  data.enable-ipv6: false

cases:
  a cluster that keeps its identity is left alone:
    applied: { data.cluster-name: east, data.cluster-id: 1 }
    config: { data.cluster-name: east, data.cluster-id: 1, data.max-connected-clusters: 255 }
    fires: []

  a new identity is disruptive:
    applied: {}
    config: { data.cluster-name: east, data.cluster-id: 1 }
    fires: [nameChange, idChange]

  an id needs a name:
    config: { data.cluster-id: 3 }
    verdict: rejected
    fires: ownName

  a name is a DNS label:
    config: { data.cluster-name: East_1 }
    verdict: rejected
    fires: name

  the size of the mesh has two values:
    config: { data.max-connected-clusters: 256 }
    verdict: rejected
    fires: limit

  the size of the mesh is frozen:
    applied: {}
    config: { data.max-connected-clusters: 511 }
    verdict: rejected
    fires: maxConnectedClusters

  the id fits the size of the mesh:
    config: { data.cluster-name: east, data.cluster-id: 300 }
    verdict: rejected
    fires: { id: 0-255 }

  some ids do not work with the cloud's interfaces:
    config: { data.cluster-name: east, data.cluster-id: 130, data.cni-chaining-mode: aws-cni }
    fires: idMark

  the others do:
    config: { data.cluster-name: east, data.cluster-id: 30, data.cni-chaining-mode: aws-cni }
    fires: []
