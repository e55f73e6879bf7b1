$with: { account: metrics-daemon-sa, role: metrics-daemon-role, binding: metrics-daemon-sa-rolebinding }
$include: multus/common/observer-rights.yaml
---
# Publishes which network each interface of a pod belongs to.
$with: { name: network-metrics-daemon }
$include: shared/node-daemonset.yaml
metadata:
  annotations:
    networkoperator.openshift.io/non-critical: ''
spec:
  template:
    spec:
      hostNetwork: false
      priorityClassName: openshift-user-critical
      serviceAccountName: metrics-daemon-sa
      securityContext: { runAsNonRoot: true, runAsUser: 65534 }
      containers:
        - name: network-metrics-daemon
          image: ${{ images.NETWORK_METRICS_DAEMON_IMAGE }}
          command: [/usr/bin/network-metrics, --node-name, $(NODE_NAME)]
          env:
            - $with: { name: NODE_NAME, path: spec.nodeName }
              $include: shared/field-env.yaml
          securityContext:
            $include: shared/unprivileged.yaml
          resources:
            requests: { cpu: 10m, memory: 100Mi }
          terminationMessagePolicy: FallbackToLogsOnError
        - $with: { name: kube-rbac-proxy, port: 8443, upstream: 9091 }
          $include: shared/metrics-sidecar.yaml
      volumes:
        - $with: { secret: metrics-daemon-secret }
          $include: shared/metrics-volume.yaml
---
$with: { name: network-metrics, app: network-metrics-daemon, ports: '${{ [8443] }}' }
$include: multus/common/traffic.yaml
---
$with:
  name: network-metrics-service
  app: network-metrics-daemon
  secret: metrics-daemon-secret
  monitor: monitor-network
  ports: '${{ [{name: "metrics", port: 8443}] }}'
$include: shared/metrics-service.yaml
