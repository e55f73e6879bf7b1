$for: |-
  crd in [
    {kind: "FRRConfiguration", scope: "Namespaced"},
    {kind: "FRRK8sConfiguration", scope: "Namespaced"},
    {kind: "BGPSessionState", scope: "Namespaced"},
    {kind: "FRRNodeState", scope: "Cluster"},
  ]
$with:
  group: frrk8s.metallb.io
  version: v1beta1
  kind: ${{ crd.kind }}
  plural: ${{ lower(crd.kind) }}s
  scope: ${{ crd.scope }}
  status: true
$include: shared/crd.yaml
spec:
  $if: kind == "FRRConfiguration"
  versions:
    - $include: shared/crd-version.yaml
      schema: { openAPIV3Schema: { $include: schemas/frr-configuration.yaml } }
