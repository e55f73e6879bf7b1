# What rules/network/ovn/rollout.rule reads back from a workload, and its verdict. With: held.
metadata:
  annotations:
    networkoperator.openshift.io/ip-family-mode: ${{ ovn.rollout.familyMode }}
    networkoperator.openshift.io/cluster-network-cidr: ${{ network.operands.podPools }}
    networkoperator.openshift.io/create-only: { $if: held, $then: 'true' }
spec:
  template:
    metadata:
      annotations:
        networkoperator.openshift.io/ip-family-mode: ${{ ovn.rollout.familyMode }}
        networkoperator.openshift.io/cluster-network-cidr: ${{ network.operands.podPools }}
