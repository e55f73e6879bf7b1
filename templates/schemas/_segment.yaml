# What every topology of a user-defined network has.
type: object
required: [role]
properties:
  role: { type: string, enum: [Primary, Secondary] }
  mtu: { type: integer, format: int32, minimum: 576, maximum: 65536 }
