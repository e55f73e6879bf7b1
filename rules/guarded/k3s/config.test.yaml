base:
  '.["cluster-cidr"]': 100.64.0.0/16

cases:
  the defaults can be written out:
    applied: { '.["cluster-cidr"]': null }
    config: { '.["cluster-cidr"]': 10.42.0.0/16, '.["service-cidr"]': 10.43.0.0/16 }
    fires: []

  dropping the range falls back to the default:
    applied: {}
    config: { '.["cluster-cidr"]': null }
    verdict: rejected
    fires: { podSubnet: cluster-cidr cannot move away from 100.64.0.0/16 }

  the range can move to another file of the node:
    metadata: { name: k3s/config.yaml }
    applied: {}
    config: { '.["cluster-cidr"]': null }
    othersBefore: {}
    others:
      K3sConfig:
        ranges: { metadata: { name: k3s/config.yaml.d/10-ranges.yaml }, spec: { cluster-cidr: 100.64.0.0/16 } }
    fires: []

  the file that has the range cannot simply go:
    metadata: { name: k3s/config.yaml.d/10-ranges.yaml }
    removed: true
    fires: rangesRemoved

  a file that has none can:
    metadata: { name: k3s/config.yaml.d/20-labels.yaml }
    config: { '.["cluster-cidr"]': null }
    removed: true
    fires: []

  a flag sets the node mask:
    config: { '.["cluster-cidr"]': 100.64.0.0/25, '.["kube-controller-manager-arg"]': [node-cidr-mask-size=27] }
    fires: []

  dual stack is chosen at the start:
    applied: {}
    config:
      &dual { '.["cluster-cidr"]': '100.64.0.0/16,fd00:42::/56', '.["service-cidr"]': '10.43.0.0/16,fd00:43::/112' }
    verdict: rejected
    fires: [dualStack, secondServiceFamily]

  a new cluster may have it:
    config: *dual
    fires: []

  both ranges have the same families in the same order:
    config: { '.["cluster-cidr"]': '100.64.0.0/16,fd00:42::/56', '.["service-cidr"]': 'fd00:43::/112,10.43.0.0/16' }
    verdict: rejected
    fires: sameFamilies

  only one of them is written:
    config: { '.["cluster-cidr"]': '100.64.0.0/16,fd00:42::/56' }
    verdict: accepted
    fires: bothRanges

  an invalid value of another key hides nothing:
    applied: {}
    config: { '.["node-ip"]': nonsense, '.["service-cidr"]': nonsense, '.["cluster-cidr"]': 100.65.0.0/16 }
    verdict: rejected
    fires: [podSubnet, schema.type]
