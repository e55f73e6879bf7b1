- $include: shared/api-env.yaml
- $with: { name: NODE_NAME, path: spec.nodeName }
  $include: shared/field-env.yaml
- $with: { name: POD_NAME, path: metadata.name }
  $include: shared/field-env.yaml
