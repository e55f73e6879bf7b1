base:
  .: [{ cidr: 10.48.0.0/16 }]

cases:
  entries cannot overlap:
    config:
      .: [{ cidr: 10.48.0.0/16 }, { cidr: 10.48.4.0/24 }]
    verdict: rejected
    fires: overlap

  an enabled pool cannot be removed:
    applied:
      .: [{ cidr: 192.168.0.0/16 }]
    verdict: rejected
    fires: { removal: 192.168.0.0/16 }

  the last pool cannot be removed either:
    applied: {}
    config: { spec.calicoNetwork: null }
    verdict: rejected
    fires: removal

  a pool that no node uses can be removed:
    applied:
      .: [{ cidr: 192.168.0.0/16, nodeSelector: '!all()' }, { cidr: 10.48.0.0/16 }]
    verdict: accepted
    fires: drained

  a pool whose IPPool is disabled can be removed:
    applied:
      .: [{ cidr: 192.168.0.0/16 }, { cidr: 10.48.0.0/16 }]
    others: { CalicoIPPool: { old: { cidr: 192.168.0.0/16, disabled: true } } }
    verdict: accepted
    fires: drained

  entries have names of their own:
    config:
      .: [{ name: pods, cidr: 10.48.0.0/16 }, { name: pods, cidr: 10.49.0.0/16 }]
    verdict: rejected
    fires: names

  a first list keeps the pool that the operator made:
    applied: { spec.calicoNetwork: {} }
    fires: { implicitPool: 192.168.0.0/16 }

  the operator writes that pool back:
    applied: { spec.calicoNetwork: {} }
    config:
      .: [{ cidr: 192.168.0.0/16 }]
    fires: []
