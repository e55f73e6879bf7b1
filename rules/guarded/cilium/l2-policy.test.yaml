base:
  spec.loadBalancerIPs: true
  spec.nodeSelector: { matchLabels: { edge: a } }

cases:
  a policy that selects a node is accepted:
    applied: {}
    others: { KubeNode: { alder: { metadata: { labels: { edge: a } } } } }
    fires: []

  the last selected node loses its label:
    applied: {}
    othersBefore: { KubeNode: { alder: { metadata: { labels: { edge: a } } } } }
    others: { KubeNode: { alder: { metadata: { labels: {} } } } }
    fires: { noNodes: alder }

  a selector must be valid:
    config: { spec.nodeSelector: { matchExpressions: [{ key: edge, operator: Equals }] } }
    verdict: rejected
    fires: selector

  the feature must be on:
    others: { CiliumConfig: { cilium-config: { ipam: kubernetes } } }
    fires: featureOff

  a policy announces something:
    config: { spec.loadBalancerIPs: null }
    fires: nothing

  announcing less is disruptive:
    applied: {}
    config: { spec.loadBalancerIPs: false, spec.externalIPs: true, spec.interfaces: [^eth0$] }
    fires: [loadBalancersOff, fewerInterfaces]

  a pattern can be added:
    applied: { spec.interfaces: [^eth0$], spec.loadBalancerIPs: false, spec.externalIPs: true }
    config: { spec.interfaces: [^eth0$, ^eth1$], spec.loadBalancerIPs: false, spec.externalIPs: true }
    fires: []

  the last policy is needed:
    removed: true
    fires: removed

  another can take over:
    removed: true
    others: { CiliumL2Policy: { next: { loadBalancerIPs: true } } }
    fires: []
