base:
  .topology: Layer3
  .layer3: { role: Primary, subnets: [{ cidr: 10.200.0.0/16, hostSubnet: 24 }, { cidr: 'fd00:200::/48' }] }

cases:
  a primary network may gain a subnet:
    metadata: &blue { name: blue, namespace: shop }
    applied: { .layer3.subnets: [{ cidr: 10.200.0.0/16, hostSubnet: 24 }] }
    others:
      KubeNamespace: { shop: { metadata: { labels: { k8s.ovn.org/primary-user-defined-network: '' } } } }
    fires: []

  it cannot lose one:
    applied: {}
    config: { .layer3.subnets: [{ cidr: 10.200.0.0/16, hostSubnet: 24 }] }
    verdict: rejected
    fires: layer3

  the topology is frozen:
    applied: {}
    config: { .topology: Layer2, .layer3: null, .layer2: &flat { role: Primary, subnets: [10.200.0.0/16] } }
    verdict: rejected
    fires: [topology, layer2]

  a Layer2 network stays as it is:
    applied: &layer2 { .topology: Layer2, .layer3: null, .layer2: *flat }
    config: *layer2
    fires: []

  a node's share is smaller than the subnet:
    config: { .layer3.subnets: [{ cidr: 10.200.0.0/24 }] }
    verdict: rejected
    fires: hostSubnet

  a subnet avoids the default join subnet:
    config: { .layer3.subnets: [{ cidr: 100.65.0.0/16 }] }
    verdict: rejected
    fires: ownRanges

  IPv6 needs 1280:
    config: { .layer3.mtu: 1200 }
    verdict: rejected
    fires: ipv6Mtu

  a primary network needs a label on its namespace:
    metadata: *blue
    others: { KubeNamespace: { shop: { metadata: { labels: { team: a } } } } }
    verdict: rejected
    fires: namespaceLabel

  a namespace has one primary network:
    metadata: *blue
    others: { UserDefinedNetwork: { shop/red: { topology: Layer2, layer2: *flat } } }
    verdict: rejected
    fires: { onePrimary: red }

  a subnet avoids the cluster's ranges:
    config:
      { .layer3.subnets: [{ cidr: 10.130.0.0/16 }, { cidr: 100.88.0.0/16 }], .layer3.joinSubnets: [100.64.0.0/16] }
    others: &openshift
      Network:
        cluster:
          clusterNetwork: [{ cidr: 10.128.0.0/14, hostPrefix: 23 }]
          serviceNetwork: [172.30.0.0/16]
          defaultNetwork: { type: OVNKubernetes }
    verdict: rejected
    fires: [clusterRanges, transit, joinSubnets]

  a Layer2 network may use the transit subnet:
    config: { .topology: Layer2, .layer3: null, .layer2: { role: Primary, subnets: [100.88.0.0/16] } }
    others: *openshift
    fires: []
