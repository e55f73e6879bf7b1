$include: addons/common/namespace.yaml
---
$with: { account: nmstate-handler, privileged: true, hostNetwork: true, hostPID: false }
$include: addons/common/agent-account.yaml
---
$with: { name: nmstate-handler }
$include: shared/cluster-role.yaml
rules:
  - apiGroups: [nmstate.io]
    resources: [nodenetworkstates, nodenetworkconfigurationenactments]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [nmstate.io]
    resources: [nodenetworkconfigurationpolicies]
    verbs: [get, list, watch]
  - apiGroups: [nmstate.io]
    resources:
      - nodenetworkstates/status
      - nodenetworkconfigurationenactments/status
      - nodenetworkconfigurationpolicies/status
    verbs: [get, update]
  # A policy counts only the nodes on which a handler's pod runs.
  - apiGroups: ['']
    resources: [nodes, pods]
    verbs: [get, list, watch]
  # After a change, a handler reads this namespace to see that it still reaches the API server.
  - apiGroups: ['']
    resources: [namespaces]
    resourceNames: [default]
    verbs: [get]
  - $include: shared/events-rule.yaml
  - $include: shared/reviews-rules.yaml
  - $if: not facts.openshift
    $include: addons/common/cert-manager-rules.yaml
  # Where it finds SCCs, nmstate takes its TLS profile from the platform.
  - $if: addons.sccs
    apiGroups: [config.openshift.io]
    resources: [apiservers]
    verbs: [get, list, watch]
---
$with:
  name: nmstate-handler
  role: nmstate-handler
  account: nmstate-handler
  namespace: ${{ facts.operandNamespace }}
$include: shared/cluster-binding.yaml
