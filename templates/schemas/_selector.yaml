type: object
x-kubernetes-map-type: atomic
properties:
  matchLabels: { type: object, additionalProperties: { type: string } }
  matchExpressions:
    type: array
    items:
      type: object
      required: [key, operator]
      properties:
        key: { type: string }
        operator: { type: string }
        values: { $include: schemas/_strings.yaml }
