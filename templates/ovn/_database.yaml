# One of the node's two databases. With: db (nb or sb), keys (of env-overrides), probe (its clients' idle limit in ms).
$with: { name: '${{ db }}db', memory: 300Mi }
$include: ovn/_container.yaml
command:
  - $include: shared/with-overrides.yaml
  - $include: ovn/database.sh
  - ${{ name }}
  - ${{ db }}
  - ${{ string(probe) }}
env:
  $include: ovn/_env.yaml
readinessProbe:
  exec:
    command:
      - /bin/bash
      - -c
      - $include: ovn/database-ready.sh
      - database-ready
      - ${{ db }}
  initialDelaySeconds: 10
  timeoutSeconds: 5
volumeMounts:
  - $include: ovn/_mounts.yaml
  - { name: log-ovn, mountPath: /var/log/ovn }
