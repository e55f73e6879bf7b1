type: object
properties:
  spec:
    type: object
    required: [podSelector]
    properties:
      podSelector: { $include: schemas/_selector.yaml }
      policyTypes: { $include: schemas/_strings.yaml }
      ingress: { $with: { peers: from }, $include: schemas/_traffic-rules.yaml }
      egress: { $with: { peers: to }, $include: schemas/_traffic-rules.yaml }
