# Takes back the addresses of pods that went without releasing them.
# It does not start from shared/node-daemonset.yaml, because upstream selects its pods by another label.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: whereabouts-reconciler
  namespace: ${{ namespace }}
spec:
  selector:
    matchLabels: &labels { name: whereabouts-reconciler }
  updateStrategy:
    rollingUpdate: { maxUnavailable: 10% }
  template:
    metadata:
      labels: *labels
    spec:
      hostNetwork: true
      dnsPolicy: Default
      priorityClassName: system-node-critical
      nodeSelector: { kubernetes.io/os: linux }
      tolerations: [{ operator: Exists }]
      serviceAccountName: multus-ancillary-tools
      containers:
        - name: whereabouts
          image: ${{ images.WHEREABOUTS_CNI_IMAGE }}
          command: [/usr/src/whereabouts/bin/entrypoint.sh, -log-level, debug]
          env:
            $include: multus/whereabouts/_env.yaml
          resources:
            requests: { cpu: 50m, memory: 50Mi }
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            # It exits without its config, and a new host does not have one yet.
            - { name: config, mountPath: /host/etc/cni/net.d/whereabouts.d }
            - { name: schedule, mountPath: /cron-schedule }
      volumes:
        - { name: config, configMap: { name: whereabouts-flatfile-config } }
        - name: schedule
          configMap:
            name: whereabouts-config
            optional: true
            items: [{ key: reconciler_cron_expression, path: config }]
