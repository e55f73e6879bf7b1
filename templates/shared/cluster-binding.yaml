# Gives a ServiceAccount a ClusterRole. With: name, role, account, namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ${{ name }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: ${{ role }}
subjects:
  - kind: ServiceAccount
    name: ${{ account }}
    namespace: ${{ namespace }}
