# Lets the controllers work in a namespace that denies traffic by default.
- apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  metadata:
    name: cnao-allow-egress-to-cluster-api
    namespace: ${{ facts.operandNamespace }}
  spec:
    podSelector: &controllers
      matchExpressions: [{ key: allow-access-cluster-services, operator: Exists }]
    policyTypes: [Egress]
    # A policy sees the port behind the API server's Service, and that differs from cluster to cluster.
    egress:
      - ports: [{ protocol: TCP }]
- apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  metadata:
    name: cnao-allow-egress-to-cluster-dns
    namespace: ${{ facts.operandNamespace }}
  spec:
    podSelector: *controllers
    policyTypes: [Egress]
    egress:
      - ports: [{ protocol: UDP, port: 53 }, { protocol: UDP, port: 5353 }]
