# The rules for one direction, as in a NetworkPolicy. With: peers (`from` or `to`).
type: array
items:
  type: object
  properties:
    ${{ peers }}:
      type: array
      items:
        type: object
        properties:
          namespaceSelector: { $include: schemas/_selector.yaml }
          podSelector: { $include: schemas/_selector.yaml }
          ipBlock:
            type: object
            required: [cidr]
            properties:
              cidr: { type: string }
              except: { $include: schemas/_strings.yaml }
    ports:
      type: array
      items:
        type: object
        properties:
          protocol: { type: string }
          port: { x-kubernetes-int-or-string: true }
          endPort: { $include: schemas/_port.yaml }
