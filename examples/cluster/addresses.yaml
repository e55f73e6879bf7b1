apiVersion: cilium.io/v2
kind: CiliumLoadBalancerIPPool
metadata: { name: lan }
spec:
  blocks: [{ cidr: 192.0.2.64/27 }]
