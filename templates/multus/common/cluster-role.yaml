# The daemon's rights, which are the same whichever resource runs it.
$with: { name: multus }
$include: shared/cluster-role.yaml
rules:
  - $include: multus/common/read-rules.yaml
  - apiGroups: ['']
    resources: [pods/status]
    verbs: [get, update, patch]
