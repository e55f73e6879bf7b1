# With: kind, name, account, selector (the pods' labels), nodes (a placement).
apiVersion: apps/v1
kind: ${{ kind }}
metadata:
  name: ${{ name }}
  namespace: ${{ facts.operandNamespace }}
  labels: ${{ selector }}
spec:
  selector:
    matchLabels: ${{ selector }}
  template:
    metadata:
      labels: ${{ selector }}
    spec:
      serviceAccountName: ${{ account }}
      priorityClassName: system-cluster-critical
      nodeSelector: { $if: has(nodes.nodeSelector), $then: '${{ nodes.nodeSelector }}' }
      affinity: { $if: has(nodes.affinity), $then: '${{ nodes.affinity }}' }
      tolerations: { $if: has(nodes.tolerations), $then: '${{ nodes.tolerations }}' }
