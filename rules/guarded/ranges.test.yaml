ruleset: guarded.metallb

base:
  spec.addresses: [10.40.3.0/28]

cases:
  a load balancer keeps out of a pod pool:
    others: { CalicoIPPool: { pods: { cidr: 10.40.0.0/16 } } }
    verdict: rejected
    fires: { pods: 10.40.0.0/16 of the IPPool pods }

  inside a vast one, that is only likely harm:
    others: { CalicoIPPool: { pods: { cidr: 10.0.0.0/8 } } }
    verdict: accepted
    fires: shared

  the only machine that the files describe may announce its own address:
    others: { K3sConfig: { solo: { node-ip: 10.40.3.2 } } }
    verdict: accepted
    fires: nodeInside

  one of two machines may not:
    others: { K3sConfig: { first: { node-ip: 10.40.3.2 }, second: { node-ip: 10.40.4.2 } } }
    verdict: rejected
    fires: nodes
