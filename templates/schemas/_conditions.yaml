# Each node applies a condition of its own. In a list with no key, each would replace the others', again and again.
type: array
x-kubernetes-list-type: map
x-kubernetes-list-map-keys: [type]
items:
  type: object
  required: [type, status]
  properties:
    type: { type: string }
    status: { type: string, enum: ['True', 'False', Unknown] }
    reason: { type: string }
    message: { type: string }
    lastTransitionTime: { type: string, format: date-time }
    observedGeneration: { type: integer, format: int64 }
