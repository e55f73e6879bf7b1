base:
  '.["cluster-cidr+"]': 100.64.0.0/16

cases:
  with nothing before it, it is the range:
    fires: []

  an appended range has the same bounds:
    config: { '.["cluster-cidr+"]': 100.64.0.0/25, '.["service-cidr+"]': 100.64.0.0/10 }
    verdict: rejected
    fires: [podSize, serviceSize, ownServices]

  an appended flag sets the node mask:
    config: { '.["cluster-cidr+"]': 100.64.0.0/25, '.["kube-controller-manager-arg+"]': node-cidr-mask-size=27 }
    fires: []

  it cannot move:
    applied: {}
    config: { '.["cluster-cidr+"]': 100.65.0.0/16 }
    verdict: rejected
    fires: { pods: from 100.64.0.0/16 to 100.65.0.0/16 }

  it can widen:
    applied: {}
    config: { '.["cluster-cidr+"]': 100.64.0.0/15 }
    fires: []

  it cannot take the place of the default Service range:
    applied: {}
    config: { '.["service-cidr+"]': 100.65.0.0/16 }
    verdict: rejected
    fires: services

  a second Service range may follow the first:
    applied: { '.["service-cidr"]': 100.65.0.0/16, '.["cluster-cidr+"]': null }
    config: { '.["service-cidr"]': 100.65.0.0/16, '.["cluster-cidr+"]': null, '.["service-cidr+"]': 'fd00:43::/112' }
    verdict: accepted
