# The spec of a pod that runs on the control plane, before the network does.
hostNetwork: true
dnsPolicy: Default
priorityClassName: system-cluster-critical
nodeSelector:
  # A hosted cluster has no control-plane nodes, and any node must do.
  ${{ facts.controlPlane.label }}: { $if: facts.controlPlane.nodes > 0, $then: '' }
tolerations:
  - { key: node-role.kubernetes.io/control-plane, operator: Exists }
  - { key: node-role.kubernetes.io/master, operator: Exists }
  - { key: node.kubernetes.io/not-ready, operator: Exists }
  - { key: node.kubernetes.io/unreachable, operator: Exists }
  - { key: node.kubernetes.io/network-unavailable, operator: Exists }
