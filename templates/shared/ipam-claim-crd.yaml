$with:
  { group: k8s.cni.cncf.io, version: v1alpha1, kind: IPAMClaim, plural: ipamclaims, scope: Namespaced, status: true }
$include: shared/crd.yaml
spec:
  versions:
    - $include: shared/crd-version.yaml
      schema: { openAPIV3Schema: { $include: schemas/ipam-claim.yaml } }
