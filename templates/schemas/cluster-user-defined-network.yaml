type: object
required: [spec]
properties:
  spec:
    type: object
    required: [namespaceSelector, network]
    properties:
      namespaceSelector: { $include: schemas/_selector.yaml }
      network:
        $with: { topologies: '${{ ["Layer2", "Layer3", "Localnet"] }}' }
        $include: schemas/_network.yaml
        properties:
          localnet:
            $include: schemas/_flat-segment.yaml
            required: [role, physicalNetworkName]
            properties:
              role: { enum: [Secondary] }
              physicalNetworkName: { type: string, maxLength: 253, pattern: '^[^,:]+$' }
              excludeSubnets: { $with: { most: 25 }, $include: schemas/_cidrs.yaml }
              vlan:
                type: object
                required: [mode, access]
                properties:
                  mode: { type: string, enum: [Access] }
                  access:
                    type: object
                    required: [id]
                    properties: { id: { type: integer, format: int32, minimum: 1, maximum: 4094 } }
          # netrule does not turn EVPN on, so its fields are left out.
          transport: { type: string, enum: [NoOverlay] }
          noOverlay:
            type: object
            required: [outboundSNAT, routing]
            properties:
              outboundSNAT: { type: string, enum: [Enabled, Disabled] }
              routing: { type: string, enum: [Managed, Unmanaged] }
  status:
    type: object
    properties:
      conditions: { $include: schemas/_conditions.yaml }
