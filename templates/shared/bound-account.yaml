# An account, bound to the ClusterRole and the Role that are both named `role`. With: account, role, namespace.
- $with: { name: '${{ account }}' }
  $include: shared/account.yaml
- $with: { name: '${{ role }}' }
  $include: shared/cluster-binding.yaml
- $with: { name: '${{ role }}' }
  $include: shared/binding.yaml
