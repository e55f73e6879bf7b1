type: object
properties:
  spec:
    type: object
    properties:
      sourceIPBy: { type: string, enum: [LoadBalancerIP, Network] }
      network: { type: string }
      nodeSelector: { $include: schemas/_selector.yaml }
  status:
    type: object
    properties: { host: { type: string } }
