type: object
properties:
  address: { type: string }
  interface: { type: string }
  sourceaddress: { type: string }
  port: { type: integer, minimum: 0, maximum: 16384 }
  asn: { $include: schemas/_as-number.yaml }
  localASN: { $include: schemas/_as-number.yaml, minimum: 1 }
  dynamicASN: { type: string, enum: [internal, external] }
  password: { type: string }
  passwordSecret:
    type: object
    x-kubernetes-map-type: atomic
    properties: { name: { type: string }, namespace: { type: string } }
  holdTime: { type: string }
  keepaliveTime: { type: string }
  connectTime: { type: string }
  bfdProfile: { type: string }
  ebgpMultiHop: { type: boolean }
  enableGracefulRestart: { type: boolean }
  disableMP: { type: boolean, default: false }
  dualStackAddressFamily: { type: boolean, default: false }
  toAdvertise:
    type: object
    properties:
      allowed:
        type: object
        properties:
          mode: &mode { type: string, enum: [all, filtered], default: filtered }
          prefixes: &prefixes { $include: schemas/_strings.yaml }
      withCommunity:
        type: array
        items:
          type: object
          properties: { community: { type: string }, prefixes: *prefixes }
      withLocalPref:
        type: array
        items:
          type: object
          properties: { localPref: { type: integer, format: int32 }, prefixes: *prefixes }
  toReceive:
    type: object
    properties:
      allowed:
        type: object
        properties:
          mode: *mode
          prefixes:
            type: array
            items:
              type: object
              properties:
                prefix: { type: string, format: cidr }
                ge: &length { type: integer, format: int32, minimum: 1, maximum: 128 }
                le: *length
