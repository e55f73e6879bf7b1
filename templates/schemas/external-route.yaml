type: object
required: [spec]
properties:
  spec:
    type: object
    required: [from, nextHops]
    properties:
      from:
        type: object
        required: [namespaceSelector]
        properties:
          namespaceSelector: { $include: schemas/_selector.yaml }
      nextHops:
        type: object
        minProperties: 1
        properties:
          static:
            type: array
            items:
              type: object
              required: [ip]
              properties:
                ip: { type: string, anyOf: [{ format: ipv4 }, { format: ipv6 }] }
                bfdEnabled: { type: boolean, default: false }
          dynamic:
            type: array
            items:
              $include: schemas/_pods.yaml
              properties:
                networkAttachmentName: { type: string, default: '' }
                bfdEnabled: { type: boolean, default: false }
  status:
    type: object
    properties:
      status: { type: string }
      lastTransitionTime: { type: string, format: date-time }
      messages: { $include: schemas/_messages.yaml }
