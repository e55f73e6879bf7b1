base:
  .cidr: 10.48.0.0/16

cases:
  a pool can be disabled once it has a successor:
    applied: {}
    config: { .disabled: true }
    others: { CalicoIPPool: { next: { cidr: 10.49.0.0/16 } } }
    fires: []

  the last pool is needed:
    applied: {}
    config: { .disabled: true }
    listed: [CalicoIPPool]
    fires: lastPool

  every node keeps a pool:
    applied: {}
    config: { .nodeSelector: rack == 'a' }
    listed: [CalicoIPPool]
    others:
      KubeNode: { alder: { metadata: { labels: { rack: a } } }, birch: { metadata: { labels: { rack: b } } } }
    fires: { stranded: birch }

  pools can share the nodes out:
    applied: {}
    config: { .nodeSelector: rack == 'a' }
    others:
      CalicoIPPool: { next: { cidr: 10.49.0.0/16, nodeSelector: rack == 'b' } }
      KubeNode: { alder: { metadata: { labels: { rack: a } } }, birch: { metadata: { labels: { rack: b } } } }
    fires: []

  an enabled pool cannot be removed:
    removed: true
    verdict: rejected
    fires: { enabled: 10.48.0.0/16 }

  nor can one whose addresses a pod has:
    removed: true
    config: { .disabled: true }
    others: { KubePod: { web/shop: { status: { podIPs: [{ ip: 10.48.0.9 }] } } } }
    verdict: rejected
    fires: { held: web/shop }

  a disabled pool can be removed:
    removed: true
    config: { .disabled: true }
    verdict: accepted
    fires: drained
