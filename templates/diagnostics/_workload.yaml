# With: name, placement.
apiVersion: apps/v1
metadata:
  name: ${{ name }}
  namespace: ${{ namespace }}
  labels:
    # A check that cannot run says nothing about the operator's health.
    networkoperator.openshift.io/generates-operator-status: ''
  annotations:
    networkoperator.openshift.io/non-critical: ''
spec:
  selector:
    matchLabels:
      app: ${{ name }}
  template:
    metadata:
      labels:
        app: ${{ name }}
      annotations:
        $if: facts.openshift
        openshift.io/required-scc: restricted-v2
    spec:
      nodeSelector: ${{ merge(placement.nodeSelector ?? {}, linux) }}
      priorityClassName: netrule-agent
      securityContext:
        runAsNonRoot: true
        runAsUser: { $if: not facts.openshift, $then: 65532 }
