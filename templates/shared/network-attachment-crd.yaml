$with:
  group: k8s.cni.cncf.io
  version: v1
  kind: NetworkAttachmentDefinition
  plural: network-attachment-definitions
  scope: Namespaced
  status: false
$include: shared/crd.yaml
spec:
  names:
    singular: network-attachment-definition
    shortNames: [net-attach-def]
  versions:
    - $include: shared/crd-version.yaml
      schema: { openAPIV3Schema: { $include: schemas/network-attachment.yaml } }
