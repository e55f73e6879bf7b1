# An RBAC rule: record events.
apiGroups: ['', events.k8s.io]
resources: [events]
verbs: [create, patch, update]
