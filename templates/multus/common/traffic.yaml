# Lets a pod-network operand through the namespace's default-deny. With: name, namespace, app, ports (those it serves).
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: ${{ name }}
  namespace: ${{ namespace }}
spec:
  podSelector:
    matchLabels:
      app: ${{ app }}
  policyTypes: [Ingress, Egress]
  ingress:
    $if: count(ports) > 0
    $then:
      - ports:
          $for: port in ports
          protocol: TCP
          port: ${{ port }}
  egress: [{}]
