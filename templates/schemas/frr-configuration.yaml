type: object
properties:
  status: { type: object }
  spec:
    type: object
    properties:
      nodeSelector: { $include: schemas/_selector.yaml }
      raw:
        type: object
        properties: { priority: { type: integer }, rawConfig: { type: string } }
      bgp:
        type: object
        properties:
          routers:
            type: array
            items:
              type: object
              required: [asn]
              properties:
                asn: { $include: schemas/_as-number.yaml }
                id: { type: string }
                vrf: { type: string }
                prefixes: { $include: schemas/_strings.yaml }
                imports:
                  type: array
                  items: { type: object, properties: { vrf: { type: string } } }
                neighbors:
                  type: array
                  items: { $include: schemas/_bgp-neighbor.yaml }
          bfdProfiles:
            type: array
            items:
              type: object
              required: [name]
              properties:
                name: { type: string }
                receiveInterval: &milliseconds { type: integer, format: int32, minimum: 10, maximum: 60000 }
                transmitInterval: *milliseconds
                echoInterval: *milliseconds
                detectMultiplier: { type: integer, format: int32, minimum: 2, maximum: 255 }
                minimumTtl: { type: integer, format: int32, minimum: 1, maximum: 254 }
                echoMode: { type: boolean }
                passiveMode: { type: boolean }
