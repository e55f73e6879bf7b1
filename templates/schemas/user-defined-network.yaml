type: object
required: [spec]
properties:
  spec:
    $with: { topologies: '${{ ["Layer2", "Layer3"] }}' }
    $include: schemas/_network.yaml
  status:
    type: object
    properties:
      conditions: { $include: schemas/_conditions.yaml }
