type: object
properties:
  spec:
    type: object
    properties: { config: { type: string } }
