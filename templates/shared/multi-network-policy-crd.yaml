$with:
  group: k8s.cni.cncf.io
  version: v1beta1
  kind: MultiNetworkPolicy
  plural: multi-networkpolicies
  scope: Namespaced
  status: false
$include: shared/crd.yaml
spec:
  names:
    singular: multi-networkpolicy
    shortNames: [multi-policy]
  versions:
    - $include: shared/crd-version.yaml
      schema: { openAPIV3Schema: { $include: schemas/multi-network-policy.yaml } }
