type: object
required: [spec]
properties:
  spec:
    type: object
    required: [egressIPs, namespaceSelector]
    properties:
      egressIPs: { $include: schemas/_strings.yaml }
      namespaceSelector: { $include: schemas/_selector.yaml }
      podSelector: { $include: schemas/_selector.yaml }
  status:
    type: object
    properties:
      items:
        type: array
        items:
          type: object
          properties: { egressIP: { type: string }, node: { type: string } }
