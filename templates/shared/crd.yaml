# A CRD. With: group, version, kind, plural, scope, status (whether it is a subresource).
# It stores whatever it is given, unless you add `spec.versions`, built on shared/crd-version.yaml.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ${{ plural }}.${{ group }}
spec:
  group: ${{ group }}
  scope: ${{ scope }}
  names:
    kind: ${{ kind }}
    listKind: ${{ kind }}List
    plural: ${{ plural }}
    singular: ${{ lower(kind) }}
  versions:
    - $include: shared/crd-version.yaml
      schema:
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
