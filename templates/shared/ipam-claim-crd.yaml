$with:
  { group: k8s.cni.cncf.io, version: v1alpha1, kind: IPAMClaim, plural: ipamclaims, scope: Namespaced, status: true }
$include: shared/crd.yaml
