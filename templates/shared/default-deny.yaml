# Closes a namespace's pod network. Pods on the host network are not affected. With: namespace.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: default-deny
  namespace: ${{ namespace }}
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
