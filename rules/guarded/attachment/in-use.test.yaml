ruleset: guarded.attachment

cases:
  an attachment that a Deployment names cannot be removed:
    metadata: &tills { name: tills, namespace: shop }
    removed: true
    others: &named
      KubeDeployment:
        shop/stock:
          { spec: { template: { metadata: { annotations: { k8s.v1.cni.cncf.io/networks: 'depot, tills@net9' } } } } }
    verdict: rejected
    fires: { inUse: stock }

  its namesake in another namespace can:
    metadata: { name: tills, namespace: lab }
    removed: true
    others: *named
    fires: []

  a file may leave out the attachment's namespace:
    metadata: { name: tills }
    removed: true
    others: *named
    verdict: rejected
    fires: inUse

  a virtual machine counts too:
    metadata: *tills
    removed: true
    others:
      VirtualMachine:
        { lab/till: { spec: { template: { spec: { networks: [{}, { multus: { networkName: shop/tills } }] } } } } }
    verdict: rejected
    fires: { inUse: till }

  a user-defined network can take its place:
    metadata: *tills
    removed: true
    others:
      KubeDeployment:
        shop/stock: { spec: { template: { metadata: { annotations: { k8s.v1.cni.cncf.io/networks: tills } } } } }
      UserDefinedNetwork: { shop/tills: { topology: Layer2, layer2: { role: Secondary } } }
    fires: []
