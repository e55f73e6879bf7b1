$with: { name: '${{ namespace }}' }
$include: shared/namespace.yaml
---
$include: shared/default-deny.yaml
---
$with: { account: frr-k8s-daemon, role: openshift-frr-k8s }
$include: shared/bound-account.yaml
---
$with: { name: openshift-frr-k8s }
$include: shared/cluster-role.yaml
rules:
  - apiGroups: ['']
    resources: [nodes]
    verbs: [get, list, watch]
  - apiGroups: [frrk8s.metallb.io]
    resources: [frrconfigurations, frrk8sconfigurations]
    verbs: [get, list, watch]
  - apiGroups: [frrk8s.metallb.io]
    resources: [frrnodestates, bgpsessionstates]
    verbs: [get, list, watch, create, patch, update, delete]
  - apiGroups: [frrk8s.metallb.io]
    resources: [frrnodestates/status, bgpsessionstates/status]
    verbs: [get, patch, update]
  - $include: shared/reviews-rules.yaml
  - $include: shared/privileged-rule.yaml
---
# The Secrets hold the passwords of BGP sessions.
$with: { name: openshift-frr-k8s }
$include: shared/role.yaml
rules:
  - apiGroups: ['']
    resources: [secrets, pods]
    verbs: [get, list, watch]
