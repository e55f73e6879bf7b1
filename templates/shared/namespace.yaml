# A namespace for privileged operands. With: name.
apiVersion: v1
kind: Namespace
metadata:
  name: ${{ name }}
  labels:
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/audit: privileged
    pod-security.kubernetes.io/warn: privileged
    # At run level 0 no SCC is needed: the service that admits by them needs the network first.
    openshift.io/run-level: { $if: facts.openshift, $then: '0' }
    openshift.io/cluster-monitoring: { $if: facts.openshift, $then: 'true' }
  annotations:
    $if: facts.openshift
    openshift.io/node-selector: ''
    workload.openshift.io/allowed: management
