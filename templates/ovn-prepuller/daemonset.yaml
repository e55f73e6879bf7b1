# Idle pods, which make every node pull the new image while its network still works.
$with: { name: ovnkube-upgrades-prepuller }
$include: shared/node-daemonset.yaml
spec:
  updateStrategy:
    rollingUpdate: { maxUnavailable: 100% }
  template:
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 0
      containers:
        - $with: { memory: 10Mi }
          $include: ovn/_container.yaml
          command: [sleep, infinity]
          securityContext:
            $include: shared/unprivileged.yaml
