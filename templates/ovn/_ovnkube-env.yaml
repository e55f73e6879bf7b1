- $include: shared/api-env.yaml
- $with: { name: K8S_NODE, path: spec.nodeName }
  $include: shared/field-env.yaml
- $with: { name: POD_NAME, path: metadata.name }
  $include: shared/field-env.yaml
- name: OVN_KUBE_LOG_LEVEL
  value: ${{ string(ovnkubeLogLevel) }}
