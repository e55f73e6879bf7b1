# An init container that copies CNI plugins to the host. Add `name`, `image`, and the sources as `args`.
# The pod needs the host's CNI binary folder as the volume `cnibin`.
command:
  - /bin/sh
  - -c
  - $include: shared/install-binaries.sh
  - install-binaries
  - /host/opt/cni/bin
securityContext:
  privileged: true
resources:
  requests: { cpu: 10m, memory: 15Mi }
terminationMessagePolicy: FallbackToLogsOnError
volumeMounts:
  - { name: cnibin, mountPath: /host/opt/cni/bin }
