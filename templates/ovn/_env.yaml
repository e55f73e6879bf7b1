- $with: { name: K8S_NODE, path: spec.nodeName }
  $include: shared/field-env.yaml
- name: OVN_LOG_LEVEL
  value: ${{ ovnLogLevel }}
