# RBAC rules: elect a leader. No ConfigMaps, since the namespace may hold the operator's rule packs.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, create, update]
- $include: shared/events-rule.yaml
