# It answers in its termination message, so it needs no rights. With no priority and no requests, it fits on a full node
# and takes no other pod's place.
apiVersion: v1
kind: Pod
metadata:
  name: ${{ spec.name }}
  namespace: ${{ spec.namespace }}
  labels: { netrule.io/probe: host }
spec:
  nodeName: ${{ spec.node }}
  hostNetwork: true
  restartPolicy: Never
  automountServiceAccountToken: false
  terminationGracePeriodSeconds: 1
  tolerations: [{ operator: Exists }]
  securityContext: { runAsNonRoot: true, runAsUser: 65532 }
  containers:
    - name: probe
      image: ${{ images.NETWORK_CHECK_TARGET_IMAGE }}
      args: [probe-node]
      securityContext:
        $include: shared/unprivileged.yaml
      terminationMessagePolicy: FallbackToLogsOnError
