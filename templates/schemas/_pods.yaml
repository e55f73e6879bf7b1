# Some pods of some namespaces.
type: object
required: [namespaceSelector, podSelector]
properties:
  namespaceSelector: { $include: schemas/_selector.yaml }
  podSelector: { $include: schemas/_selector.yaml }
