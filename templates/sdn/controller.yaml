$with: { name: sdn-controller }
$include: [shared/workload.yaml, sdn/_pools.yaml]
kind: DaemonSet
spec:
  template:
    spec:
      $include: shared/control-plane-pod.yaml
      serviceAccountName: sdn-controller
      securityContext: { runAsNonRoot: true, runAsUser: 65534 }
      containers:
        - name: sdn-controller
          image: ${{ images.SDN_IMAGE }}
          command:
            - $with: { keys: _master }
              $include: shared/with-overrides.yaml
            - $include: sdn/controller.sh
            - sdn-controller
          args:
            - --platform-type=${{ network.operands.platform }}
          env:
            - $include: shared/api-env.yaml
            - name: OPENSHIFT_SDN_LOG_LEVEL
              value: ${{ string(network.operands.verbosity) }}
          resources:
            requests: { cpu: 10m, memory: 50Mi }
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - { name: env-overrides, mountPath: /env }
        - $with: { name: kube-rbac-proxy, port: 9106, upstream: 29100 }
          $include: shared/metrics-sidecar.yaml
      volumes:
        - { name: env-overrides, configMap: { name: env-overrides, optional: true } }
        - $with: { secret: sdn-controller-metrics-certs }
          $include: shared/metrics-volume.yaml
---
$with:
  name: sdn-controller
  app: sdn-controller
  secret: sdn-controller-metrics-certs
  monitor: monitor-sdn-controller
  ports: '${{ [{name: "metrics", port: 9106}] }}'
$include: shared/metrics-service.yaml
