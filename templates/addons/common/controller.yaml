# An unprivileged Deployment, placed by placementConfiguration.infra. With: name, selector, account, user (a UID).
# Include controller-egress.yaml beside it.
$with: { kind: Deployment, nodes: '${{ spec.placementConfiguration.infra }}' }
$include: addons/common/workload.yaml
spec:
  replicas: 1
  template:
    metadata:
      labels:
        allow-access-cluster-services: ''
      annotations:
        $if: addons.sccs
        openshift.io/required-scc: restricted-v2
    spec:
      securityContext:
        runAsNonRoot: true
        # An SCC picks the user from the namespace's range, and refuses any other.
        runAsUser: { $if: not addons.sccs, $then: '${{ user }}' }
