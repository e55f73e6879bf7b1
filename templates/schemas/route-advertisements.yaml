type: object
properties:
  spec:
    type: object
    required: [advertisements, networkSelectors, nodeSelector, frrConfigurationSelector]
    properties:
      advertisements:
        type: array
        minItems: 1
        x-kubernetes-list-type: set
        items: { type: string, enum: [PodNetwork, EgressIP] }
      networkSelectors:
        type: array
        minItems: 1
        maxItems: 2
        x-kubernetes-list-type: map
        x-kubernetes-list-map-keys: [networkSelectionType]
        items:
          type: object
          required: [networkSelectionType]
          properties:
            networkSelectionType: { type: string, enum: [DefaultNetwork, ClusterUserDefinedNetworks] }
            clusterUserDefinedNetworkSelector:
              type: object
              required: [networkSelector]
              properties:
                networkSelector: { $include: schemas/_selector.yaml }
          x-kubernetes-validations:
            - rule: has(self.clusterUserDefinedNetworkSelector) != (self.networkSelectionType == 'DefaultNetwork')
              message: set clusterUserDefinedNetworkSelector for ClusterUserDefinedNetworks, and only then
      nodeSelector: { $include: schemas/_selector.yaml }
      frrConfigurationSelector: { $include: schemas/_selector.yaml }
      targetVRF: { type: string }
  status:
    type: object
    properties:
      status: { type: string }
      conditions: { $include: schemas/_conditions.yaml }
