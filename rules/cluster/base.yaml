# The cluster that the cases for Network.config start from.
base:
  spec.networkType: OVNKubernetes
  spec.clusterNetwork: [{ cidr: 10.128.0.0/14, hostPrefix: 23 }]
  spec.serviceNetwork: [172.30.0.0/16]
