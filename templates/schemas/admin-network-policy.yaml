# With: baseline (whether it is the cluster's one policy of last resort, which has no priority).
type: object
required: [spec]
properties:
  metadata: { $if: baseline, $include: schemas/_only-default.yaml }
  spec:
    type: object
    required: [subject, { $if: not baseline, $then: priority }]
    properties:
      priority: { $if: not baseline, type: integer, format: int32, minimum: 0, maximum: 1000 }
      subject: { $include: schemas/_policy-peer.yaml }
      ingress: { $with: { peers: from }, $include: schemas/_policy-rules.yaml }
      egress: { $with: { peers: to }, $include: schemas/_policy-rules.yaml }
  status:
    type: object
    properties:
      conditions: { $include: schemas/_conditions.yaml }
