# The checks reach the agents through this.
$with: { name: network-check-target }
$include: diagnostics/_service.yaml
spec:
  # Each family gets its own EndpointSlices, and so its own checks.
  ipFamilyPolicy: PreferDualStack
  # An agent is unready while any of its own probes fails, and still answers.
  publishNotReadyAddresses: true
  ports:
    - { port: 80, targetPort: 8080 }
