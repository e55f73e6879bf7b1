- $with: { name: NODENAME, path: spec.nodeName }
  $include: shared/field-env.yaml
- { name: WHEREABOUTS_NAMESPACE, value: '${{ namespace }}' }
- $include: shared/api-env.yaml
