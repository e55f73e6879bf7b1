# Opens one port of a controller in a namespace that denies traffic by default. With: name, selector, protocol, port.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: ${{ name }}
  namespace: ${{ facts.operandNamespace }}
spec:
  podSelector:
    matchLabels: ${{ selector }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - protocol: ${{ protocol }}
          port: ${{ port }}
