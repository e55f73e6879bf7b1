base:
  spec.blocks: [{ cidr: 192.0.2.0/28 }]

cases:
  a block can be spelt another way, or be one address:
    applied: {}
    config: { spec.blocks: [{ start: 192.0.2.0, stop: 192.0.2.15 }, { start: 192.0.2.20 }] }
    facts: { versions: { Cilium: 1.18.0 } }
    fires: []

  a block runs upwards:
    config: { spec.blocks: [{ start: 192.0.2.15, stop: 192.0.2.1 }] }
    verdict: rejected
    fires: block

  pools cannot overlap:
    others: { CiliumLoadBalancerPool: { next: { blocks: [{ start: 192.0.2.9, stop: 192.0.2.40 }] } } }
    verdict: rejected
    fires: overlap

  cidrs is the old name of blocks:
    applied: { spec.blocks: null, spec.cidrs: [{ cidr: 192.0.2.0/28 }] }
    fires: []

  newer releases do not read it:
    config: { spec.blocks: null, spec.cidrs: [{ cidr: 192.0.2.0/28 }] }
    facts: { versions: { Cilium: 1.16.0 } }
    verdict: rejected
    fires: cidrs
