# A topology whose subnets span the nodes.
$include: schemas/_segment.yaml
properties:
  subnets: { $with: { most: 2 }, $include: schemas/_cidrs.yaml }
  ipam:
    type: object
    minProperties: 1
    properties:
      mode: { type: string, enum: [Enabled, Disabled] }
      lifecycle: { type: string, enum: [Persistent] }
x-kubernetes-validations:
  - rule: has(self.subnets) == (self.?ipam.?mode.orValue('Enabled') == 'Enabled')
    message: give subnets, or else set ipam.mode to Disabled
  - rule: has(self.subnets) || (self.role == 'Secondary' && !self.?ipam.?lifecycle.hasValue())
    message: a Primary network needs subnets, and so do Persistent addresses
