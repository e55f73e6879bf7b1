# The daemon. With: defaultNetworkDir, readyFile (or ""), outputDir. Add `env` and `volumeMounts`, with mounts.yaml among them.
name: kube-multus
image: ${{ images.MULTUS_IMAGE }}
command:
  - /bin/sh
  - -c
  - $include: multus/common/run-daemon.sh
  - run-daemon
  - ${{ outputDir }}/00-multus.conf
  - ${{ defaultNetworkDir }}
  - ${{ readyFile }}
  - ${{ multus.hosts.linksDir }}
  - /usr/src/multus-cni/bin/multus-daemon
# Multus writes this once it serves requests.
readinessProbe:
  exec:
    command: [test, -s, '${{ outputDir }}/00-multus.conf']
  periodSeconds: 5
  timeoutSeconds: 5
securityContext: { privileged: true }
resources:
  requests: { cpu: 10m, memory: 65Mi }
terminationMessagePolicy: FallbackToLogsOnError
