# With: name. By itself it allows nothing, for every pod.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: ${{ name }}
  namespace: ${{ namespace }}
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
