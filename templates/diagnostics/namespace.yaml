apiVersion: v1
kind: Namespace
metadata:
  name: ${{ namespace }}
  labels:
    pod-security.kubernetes.io/enforce: restricted
    openshift.io/cluster-monitoring: { $if: facts.openshift, $then: 'true' }
  annotations:
    $if: facts.openshift
    openshift.io/node-selector: ''
    workload.openshift.io/allowed: management
---
$include: shared/default-deny.yaml
