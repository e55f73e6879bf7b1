cases:
  host-local on one node:
    metadata: &lan { name: lan, namespace: shop }
    config: &local
      spec.config: { type: macvlan, ipam: { type: host-local, subnet: 192.0.2.0/24 } }
    others:
      KubeNode: { heron: { metadata: {} } }
      KubeDaemonSet: &everywhere
        shop/probe: { spec: { template: { metadata: { annotations: { k8s.v1.cni.cncf.io/networks: lan } } } } }
    fires: []

  host-local on several:
    metadata: *lan
    config: *local
    others: { KubeNode: { heron: { metadata: {} }, ibis: { metadata: {} } }, KubeDaemonSet: *everywhere }
    fires: { hostLocal: probe }

  a static address for one workload:
    metadata: *lan
    config: &static
      spec.config: { plugins: [{ type: macvlan, ipam: { type: static, addresses: [{ address: 192.0.2.7/24 }] } }] }
    others: { KubeDeployment: *everywhere }
    fires: []

  a static address for a pod on every node:
    metadata: *lan
    config: *static
    others: { KubeDaemonSet: *everywhere }
    fires: static

  the attachment's file may leave out its namespace:
    metadata: { name: lan }
    config: *local
    others: { KubeNode: { heron: { metadata: {} }, ibis: { metadata: {} } }, KubeDaemonSet: *everywhere }
    fires: hostLocal
