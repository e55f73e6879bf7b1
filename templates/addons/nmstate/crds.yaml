$with:
  group: nmstate.io
  version: v1beta1
  kind: NodeNetworkState
  plural: nodenetworkstates
  scope: Cluster
  status: true
$include: shared/crd.yaml
spec:
  names: { shortNames: [nns] }
---
$with:
  group: nmstate.io
  version: v1beta1
  kind: NodeNetworkConfigurationEnactment
  plural: nodenetworkconfigurationenactments
  scope: Cluster
  status: true
$include: shared/crd.yaml
spec:
  names: { shortNames: [nnce] }
---
$with:
  group: nmstate.io
  version: v1
  kind: NodeNetworkConfigurationPolicy
  plural: nodenetworkconfigurationpolicies
  scope: Cluster
  status: true
$include: shared/crd.yaml
spec:
  names: { shortNames: [nncp] }
  versions:
    $for: served in ["v1", "v1beta1"]
    name: ${{ served }}
    served: true
    storage: ${{ served == version }}
    subresources: { status: {} }
    additionalPrinterColumns:
      - { name: Status, type: string, jsonPath: '.status.conditions[?(@.status=="True")].type' }
      - { name: Reason, type: string, jsonPath: '.status.conditions[?(@.status=="True")].reason' }
    schema:
      openAPIV3Schema:
        type: object
        properties:
          metadata:
            type: object
            properties:
              # The name becomes the value of a label on each enactment.
              name: { type: string, maxLength: 63 }
          spec:
            type: object
            properties:
              nodeSelector: &strings { type: object, additionalProperties: { type: string } }
              capture: *strings
              maxUnavailable: { x-kubernetes-int-or-string: true }
              desiredState: &anything { type: object, x-kubernetes-preserve-unknown-fields: true }
          status: *anything
