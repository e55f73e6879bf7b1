# A user-defined network. With: topologies.
type: object
required: [topology]
properties:
  topology: { type: string, enum: '${{ topologies }}' }
  layer2:
    $include: schemas/_flat-segment.yaml
    properties:
      joinSubnets: { $with: { most: 2 }, $include: schemas/_cidrs.yaml }
      reservedSubnets: { $with: { most: 25 }, $include: schemas/_cidrs.yaml }
      infrastructureSubnets: { $with: { most: 4 }, $include: schemas/_cidrs.yaml }
      defaultGatewayIPs: { $include: schemas/_strings.yaml, minItems: 1, maxItems: 2 }
  layer3:
    $include: schemas/_segment.yaml
    required: [role, subnets]
    properties:
      joinSubnets: { $with: { most: 2 }, $include: schemas/_cidrs.yaml }
      subnets:
        type: array
        minItems: 1
        maxItems: 2
        items:
          type: object
          required: [cidr]
          properties:
            cidr: { type: string, format: cidr }
            hostSubnet: { type: integer, format: int32, minimum: 1, maximum: 127 }
x-kubernetes-validations:
  - rule: self == oldSelf
    message: a network cannot be edited, because its pods keep what they have; delete it and create another
  - $for: name in topologies
    rule: has(self.${{ lower(name) }}) == (self.topology == '${{ name }}')
    message: set ${{ lower(name) }} when the topology is ${{ name }}, and only then
