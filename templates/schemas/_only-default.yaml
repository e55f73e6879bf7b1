# The metadata of a kind of which ovnkube reads only the object named `default`.
type: object
properties:
  name: { type: string, pattern: ^default$ }
