# Exactly one way to choose a policy's subject or peer.
type: object
minProperties: 1
maxProperties: 1
properties:
  namespaces: { $include: schemas/_selector.yaml }
  pods: { $include: schemas/_pods.yaml }
