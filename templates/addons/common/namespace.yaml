# Every addon includes this, so the namespace is rendered while any of them needs it.
apiVersion: v1
kind: Namespace
metadata:
  name: ${{ facts.operandNamespace }}
  labels:
    pod-security.kubernetes.io/enforce: privileged
    openshift.io/cluster-monitoring: { $if: facts.openshift, $then: 'true' }
