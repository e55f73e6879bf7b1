base:
  .ipAddressPools: [lan]
  .nodeSelectors: [{ matchLabels: { edge: a } }, { matchLabels: { edge: b } }]

cases:
  a pool and nodes that are not in the input may exist:
    applied: {}
    fires: []

  the pool is removed:
    applied: {}
    othersBefore: { MetalLBPool: { lan: { addresses: [192.0.2.0/28] } } }
    others: {}
    fires: { pool: lan }

  a pool is named once:
    config: { .ipAddressPools: [lan, lan] }
    verdict: rejected
    fires: poolTwice

  one of the selectors must match a node:
    others: { KubeNode: { alder: { metadata: { labels: { edge: c } } } } }
    fires: noNodes

  one is enough:
    others: { KubeNode: { alder: { metadata: { labels: { edge: b } } } } }
    fires: []

  fewer interfaces are disruptive:
    applied: {}
    config: { .interfaces: [eth0] }
    fires: fewerInterfaces

  more are not:
    applied: { .interfaces: [eth0] }
    config: { .interfaces: [eth0, eth1] }
    fires: []

  the speakers' namespace is the one that counts:
    metadata: { name: lan, namespace: default }
    others:
      KubeDaemonSet:
        metallb-system/speaker:
          spec:
            template:
              spec:
                containers: [{ name: speaker, image: 'quay.io/metallb/speaker:v0.14.9', args: [] }]
    fires: { namespace: metallb-system }

  a node that is labelled as no load balancer announces nothing:
    others:
      KubeDaemonSet:
        metallb-system/speaker:
          spec:
            template:
              spec:
                containers: [{ name: speaker, image: 'quay.io/metallb/speaker:v0.14.9', args: [] }]
      KubeNode:
        { alder: { metadata: { labels: { edge: a, node.kubernetes.io/exclude-from-external-load-balancers: '' } } } }
    fires: excludedNodes

  any other node does:
    metadata: { name: lan, namespace: metallb-system }
    others:
      KubeDaemonSet:
        metallb-system/speaker:
          spec:
            template:
              spec:
                containers: [{ name: speaker, image: 'quay.io/metallb/speaker:v0.14.9', args: [] }]
      KubeNode: { alder: { metadata: { labels: { edge: a } } } }
    fires: []

  the speakers can be told to ignore the label:
    others:
      KubeDaemonSet:
        metallb-system/speaker:
          spec:
            template:
              spec:
                containers: [{ name: speaker, image: 'quay.io/metallb/speaker:v0.14.9', args: [--ignore-exclude-lb] }]
      KubeNode:
        { alder: { metadata: { labels: { edge: a, node.kubernetes.io/exclude-from-external-load-balancers: '' } } } }
    fires: []
