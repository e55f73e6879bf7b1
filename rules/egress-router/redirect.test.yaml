base:
  spec.addresses: [{ ip: 192.0.2.7/24, gateway: 192.0.2.1 }]
  .redirectRules:
    - { destinationIP: 198.51.100.1, port: 80, protocol: TCP, targetPort: 8080 }
    - { destinationIP: 198.51.100.2 }

cases:
  a port, and then everything else:
    verdict: accepted
    fires: []

  ports out of range:
    config: { '.redirectRules[0].port': 0, '.redirectRules[0].targetPort': 65536 }
    verdict: rejected
    fires: [port, targetPort]

  a port without a protocol takes everything:
    config: { '.redirectRules[0].protocol': null }
    verdict: accepted
    fires: [incomplete, shadows]
