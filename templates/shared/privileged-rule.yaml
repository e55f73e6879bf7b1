# An RBAC rule: run privileged pods where SCCs decide that.
$if: '"security.openshift.io/v1" in facts.apis'
apiGroups: [security.openshift.io]
resources: [securitycontextconstraints]
resourceNames: [privileged]
verbs: [use]
