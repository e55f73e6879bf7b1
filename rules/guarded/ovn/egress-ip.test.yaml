base:
  .egressIPs: [192.0.2.99]
  .namespaceSelector: { matchLabels: { team: a } }

cases:
  an address, a node that can take it and a namespace that uses it:
    applied: {}
    others: &cluster
      KubeNode: { heron: { metadata: { labels: { k8s.ovn.org/egress-assignable: '' } } } }
      KubeNamespace: { shop: { metadata: { labels: { team: a } } } }
    listed: [KubeNode]
    fires: []

  a node takes one address:
    config: { .egressIPs: [192.0.2.98, 192.0.2.99] }
    others: *cluster
    listed: [KubeNode]
    fires: enoughNodes

  the last node and the namespace lose their labels:
    applied: {}
    othersBefore: *cluster
    others: { KubeNode: { heron: { metadata: {} } }, KubeNamespace: { shop: { metadata: {} } } }
    fires: { assignable: heron, namespaceSelector: shop }

  another address is disruptive:
    applied: {}
    config: { .egressIPs: [192.0.2.98] }
    fires: addressChange

  an empty selector takes every pod:
    config: { .namespaceSelector: {} }
    fires: everyPod

  a copy has the same address and the same pods:
    others: { EgressIP: { red: { egressIPs: [192.0.2.99], namespaceSelector: { matchLabels: { team: a } } } } }
    verdict: rejected
    fires: [overlap, samePods]
