- $with: { name: POD_NAME, path: metadata.name }
  $include: shared/field-env.yaml
- $with: { name: POD_NAMESPACE, path: metadata.namespace }
  $include: shared/field-env.yaml
