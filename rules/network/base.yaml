# The cluster that the cases for Network start from.
base:
  spec.clusterNetwork: [{ cidr: 10.128.0.0/14, hostPrefix: 23 }]
  spec.serviceNetwork: [172.30.0.0/16]
  spec.defaultNetwork.type: OVNKubernetes
facts: { hostMTU: 1500 }
