# The daemon. Add `env` and `volumeMounts`, with mounts.yaml among them.
name: kube-multus
image: ${{ images.MULTUS_IMAGE }}
command: [/usr/src/multus-cni/bin/multus-daemon]
securityContext: { privileged: true }
resources:
  requests: { cpu: 10m, memory: 65Mi }
terminationMessagePolicy: FallbackToLogsOnError
