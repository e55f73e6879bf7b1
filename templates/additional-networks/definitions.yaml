$for: entry in spec.additionalNetworks
apiVersion: k8s.cni.cncf.io/v1
kind: NetworkAttachmentDefinition
metadata:
  name: ${{ entry.name }}
  namespace: ${{ entry.namespace }}
  annotations:
    # Its namespace may not exist yet, and that must hold nothing else up.
    netrule.io/optional: ''
spec:
  config:
    $if: entry.type == "Raw"
    $then: ${{ entry.rawCNIConfig ?? "" }}
    $else:
      $with:
        macvlan: ${{ entry.simpleMacvlanConfig }}
        static: ${{ entry.simpleMacvlanConfig.ipamConfig.staticIPAMConfig }}
      $include: additional-networks/_macvlan.yaml
