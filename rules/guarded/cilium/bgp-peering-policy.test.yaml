cases:
  newer releases do not read it:
    facts: { versions: { Cilium: 1.19.0 } }
    verdict: rejected
    fires: release

  it may stay behind once its successor is there:
    facts: { versions: { Cilium: 1.19.0 } }
    others: { CiliumBGPCluster: { main: {} } }
    fires: []
