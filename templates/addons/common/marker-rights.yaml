# A marker publishes a node's bridges in that node's status. With: account.
- $with: { name: '${{ account }}-cr' }
  $include: shared/cluster-role.yaml
  rules:
    - apiGroups: ['']
      resources: [nodes, nodes/status]
      verbs: [get, update, patch]
- $with: { name: '${{ account }}-crb', role: '${{ account }}-cr', namespace: '${{ facts.operandNamespace }}' }
  $include: shared/cluster-binding.yaml
