type: object
required: [spec]
properties:
  metadata: { $include: schemas/_only-default.yaml }
  spec:
    type: object
    required: [egress]
    properties:
      egress:
        type: array
        items:
          type: object
          required: [type, to]
          properties:
            type: { type: string, enum: [Allow, Deny] }
            to:
              type: object
              minProperties: 1
              maxProperties: 1
              properties:
                cidrSelector: { type: string }
                dnsName: { type: string, pattern: '^(\*\.)?([A-Za-z0-9-]+\.?)+$' }
                nodeSelector: { $include: schemas/_selector.yaml }
            ports:
              type: array
              items:
                type: object
                required: [protocol, port]
                properties:
                  protocol: { type: string, enum: [TCP, UDP, SCTP] }
                  port: { $include: schemas/_port.yaml }
  status:
    type: object
    properties:
      status: { type: string }
      messages: { $include: schemas/_messages.yaml }
