type: object
properties:
  spec:
    type: object
    required: [network, interface]
    properties: { network: { type: string }, interface: { type: string } }
  status:
    type: object
    properties:
      ips: { $include: schemas/_strings.yaml }
      ownerPod: { type: object, properties: { name: { type: string } } }
      conditions: { $include: schemas/_conditions.yaml }
