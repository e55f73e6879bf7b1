$with: { group: policy.networking.k8s.io, version: v1alpha1, scope: Cluster, status: true }
$include: shared/crd.yaml
metadata:
  annotations:
    # The API server asks this of any CRD in a k8s.io group.
    api-approved.kubernetes.io: https://github.com/kubernetes-sigs/network-policy-api/pull/30
spec:
  names:
    shortNames: ['${{ shortName }}']
  versions:
    - $include: shared/crd-version.yaml
      schema: { openAPIV3Schema: { $include: schemas/admin-network-policy.yaml } }
      additionalPrinterColumns:
        - { $if: not baseline, name: Priority, type: string, jsonPath: .spec.priority }
        - { name: Age, type: date, jsonPath: .metadata.creationTimestamp }
