# An admin policy's rules for one direction. With: baseline, peers (`from` or `to`).
type: array
maxItems: 100
items:
  type: object
  required: [action, '${{ peers }}']
  properties:
    name: { type: string, maxLength: 100 }
    action: { type: string, enum: [Allow, Deny, { $if: not baseline, $then: Pass }] }
    ${{ peers }}:
      type: array
      minItems: 1
      maxItems: 100
      items:
        $include: schemas/_policy-peer.yaml
        properties:
          nodes: { $if: peers == "to", $include: schemas/_selector.yaml }
          networks:
            { $with: { most: 25 }, $if: peers == "to", $include: schemas/_cidrs.yaml, x-kubernetes-list-type: set }
    ports:
      type: array
      maxItems: 100
      items:
        type: object
        minProperties: 1
        maxProperties: 1
        properties:
          namedPort: { type: string }
          portNumber:
            type: object
            required: [port]
            properties:
              protocol: { type: string, default: TCP }
              port: { $include: schemas/_port.yaml }
          portRange:
            type: object
            required: [start, end]
            properties:
              protocol: { type: string, default: TCP }
              start: { $include: schemas/_port.yaml }
              end: { $include: schemas/_port.yaml }
