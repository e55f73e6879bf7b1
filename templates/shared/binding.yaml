# Gives a ServiceAccount a Role of its own namespace. With: name, role, account, namespace.
$include: shared/cluster-binding.yaml
kind: RoleBinding
metadata:
  namespace: ${{ namespace }}
roleRef:
  kind: Role
