apiVersion: v1
kind: Namespace
metadata:
  name: openshift-network-operator
  annotations:
    openshift.io/node-selector: ''
  labels:
    # The operator and its probe use the host's network.
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/audit: privileged
    pod-security.kubernetes.io/warn: privileged
    openshift.io/run-level: '0'
    openshift.io/cluster-monitoring: 'true'
