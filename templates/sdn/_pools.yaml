# The ClusterNetwork is read only at start, so pods restart when its pools change.
metadata:
  annotations:
    networkoperator.openshift.io/cluster-network-cidr: ${{ network.operands.podPools }}
spec:
  template:
    metadata:
      annotations:
        networkoperator.openshift.io/cluster-network-cidr: ${{ network.operands.podPools }}
