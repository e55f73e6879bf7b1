base:
  '.["cluster-cidr"]': 100.64.0.0/16

cases:
  a new file appends an IP family:
    metadata: { name: k3s/config.yaml }
    applied: {}
    othersBefore: {}
    others:
      K3sConfig:
        six: { metadata: { name: k3s/config.yaml.d/six.yaml }, spec: { cluster-cidr+: 'fd00:42::/56' } }
    fires: [patchedRanges, guarded.k3s.bothRanges]

  a later file overrides what an earlier one appended:
    metadata: { name: k3s/config.yaml }
    applied: {}
    othersBefore: {}
    others:
      K3sConfig:
        last: { metadata: { name: k3s/config.yaml.d/20.yaml }, spec: { cluster-cidr: 100.64.0.0/16 } }
        six: { metadata: { name: k3s/config.yaml.d/10.yaml }, spec: { cluster-cidr+: 'fd00:42::/56' } }
    fires: []

  a file with no range is not blamed for another's:
    metadata: { name: k3s/config.yaml.d/labels.yaml }
    applied: { '.["cluster-cidr"]': null }
    config: { '.["cluster-cidr"]': null }
    othersBefore:
      K3sConfig:
        main: &main { metadata: { name: k3s/config.yaml }, spec: { service-cidr: 100.65.0.0/16 } }
    others:
      K3sConfig:
        main: *main
        six: { metadata: { name: k3s/config.yaml.d/six.yaml }, spec: { service-cidr+: 'fd00:43::/112' } }
    fires: []

  a new file moves the pod range:
    metadata: { name: k3s/config.yaml }
    applied: {}
    othersBefore: {}
    others:
      K3sConfig:
        pods: { metadata: { name: k3s/config.yaml.d/pods.yaml }, spec: { cluster-cidr: 100.65.0.0/16 } }
    fires: patchedRanges
