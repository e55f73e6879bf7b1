# A DaemonSet, placed by placementConfiguration.workloads. With: name, selector, account (see agent-account.yaml).
$with: { kind: DaemonSet, nodes: '${{ spec.placementConfiguration.workloads }}' }
$include: addons/common/workload.yaml
spec:
  updateStrategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 10%
  template:
    metadata:
      annotations:
        $if: addons.sccs
        openshift.io/required-scc: ${{ account }}
