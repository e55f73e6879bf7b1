# A CRD that stores whatever it is given. With: group, version, kind, plural, scope, status (whether it is a subresource).
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ${{ plural }}.${{ group }}
  annotations:
    # A CRD that is there already may have the full schema, which must not be lost.
    networkoperator.openshift.io/create-only: ''
spec:
  group: ${{ group }}
  scope: ${{ scope }}
  names:
    kind: ${{ kind }}
    listKind: ${{ kind }}List
    plural: ${{ plural }}
    singular: ${{ lower(kind) }}
  versions:
    - name: ${{ version }}
      served: true
      storage: true
      subresources:
        $if: status
        status: {}
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-preserve-unknown-fields: true
