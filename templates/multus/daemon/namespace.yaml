$with: { name: '${{ namespace }}' }
$include: shared/namespace.yaml
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: default-deny
  namespace: ${{ namespace }}
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
---
$include: shared/network-attachment-crd.yaml
