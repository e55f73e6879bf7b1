extends: ../base.yaml

cases:
  a pool cannot be widened over a node:
    applied: {}
    config: &wider { spec.clusterNetwork: [{ cidr: 10.128.0.0/13, hostPrefix: 23 }] }
    facts: { nodes: [{ name: far, addresses: [192.0.2.1] }, { name: near, addresses: [10.133.0.11] }] }
    verdict: rejected
    fires: { pods.nodes: '10.133.0.11, the address of node near' }

  it can be widened where the nodes are elsewhere:
    applied: {}
    config: *wider
    facts:
      nodes: [{ name: far, addresses: [192.0.2.1] }]
      machineNetwork: [192.0.2.0/24]
      serviceCIDRs: [{ name: kubernetes, cidrs: [172.30.0.0/16] }]
    fires: []

  a node that joins inside a pool stops nothing:
    applied: {}
    config: *wider
    facts: { nodes: [{ name: late, addresses: [10.128.0.5] }] }
    fires: { pods.nodeInside: node late }

  a new cluster keeps its Service pool clear of the nodes:
    facts: { nodes: [{ name: a, addresses: [172.30.1.1] }] }
    verdict: rejected
    fires: services.nodes

  a pool cannot be widened over the machine network:
    applied: {}
    config: *wider
    facts: { machineNetwork: [10.133.0.0/24] }
    verdict: rejected
    fires: { pods.networks: 10.133.0.0/24 }

  a pool cannot be widened over a ServiceCIDR:
    applied: {}
    config: *wider
    facts: { serviceCIDRs: [{ name: kubernetes, cidrs: [172.30.0.0/16] }, { name: more, cidrs: [10.134.0.0/16] }] }
    verdict: rejected
    fires: pods.networks

  a network that is added inside a pool later stops nothing:
    applied: {}
    facts: { machineNetwork: [10.129.0.0/24] }
    fires: pods.networkInside

  dual stack needs both families on the nodes and in the API server:
    config: &dual
      spec.clusterNetwork: [{ cidr: 10.128.0.0/14, hostPrefix: 23 }, { cidr: 'fd01::/48', hostPrefix: 64 }]
      spec.serviceNetwork: [172.30.0.0/16, 'fd02::/112']
    facts:
      nodes: [{ name: old, addresses: [192.0.2.1] }, { name: new, addresses: [192.0.2.2, '2001:db8::2'] }]
      serviceCIDRs: [{ name: kubernetes, cidrs: [172.30.0.0/16] }]
    fires: { nodeFamilies: 'family: old', serviceCIDRs: 'fd02::/112' }

  dual stack on nodes that have both families:
    config: *dual
    facts: { nodes: [{ name: new, addresses: [192.0.2.2, '2001:db8::2'] }] }
    fires: []

  the provider's internal subnets keep clear of the nodes too:
    facts: { nodes: [{ name: a, addresses: [100.64.8.1] }] }
    verdict: rejected
    fires: ovn.subnets.ipv4.join.nodes
