type: object
properties:
  metadata: { $include: schemas/_only-default.yaml }
  spec:
    type: object
    required: [egress]
    properties:
      egress:
        type: array
        items:
          type: object
          required: [dscp]
          properties:
            dscp: { type: integer, minimum: 0, maximum: 63 }
            dstCIDR: { type: string, format: cidr }
            podSelector: { $include: schemas/_selector.yaml }
  status:
    type: object
    properties:
      status: { type: string }
      conditions: { $include: schemas/_conditions.yaml }
