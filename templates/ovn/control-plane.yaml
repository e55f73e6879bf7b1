$with: { name: ovnkube-control-plane, held: '${{ ovn.rollout.holdControlPlane }}' }
$include: [shared/workload.yaml, ovn/_ordered.yaml]
kind: Deployment
spec:
  replicas: ${{ if facts.controlPlane.nodes > 1 then 2 else 1 }}
  # Its ports are the host's, so a new pod cannot start beside an old one.
  strategy:
    type: RollingUpdate
    rollingUpdate: { maxSurge: 0, maxUnavailable: 1 }
  template:
    spec:
      $include: shared/control-plane-pod.yaml
      serviceAccountName: ovn-kubernetes-control-plane
      containers:
        - $with: { name: kube-rbac-proxy, port: 9108, upstream: 29108 }
          $include: shared/metrics-sidecar.yaml
        - $with: { name: ovnkube-cluster-manager, memory: 300Mi }
          $include: ovn/_container.yaml
          command:
            - $with: { keys: _master }
              $include: shared/with-overrides.yaml
            - $include: ovn/cluster-manager.sh
            - ovnkube-cluster-manager
          args:
            - --init-cluster-manager=$(K8S_NODE)
            - --config-file=/run/ovnkube-config/ovnkube.conf
            - --metrics-bind-address=127.0.0.1:29108
            - --enable-multicast
            - ${{ flags(commonFlags) }}
          env:
            $include: ovn/_ovnkube-env.yaml
          ports:
            - { name: metrics-port, containerPort: 29108 }
          volumeMounts:
            - { name: ovnkube-config, mountPath: /run/ovnkube-config }
            - { name: env-overrides, mountPath: /env }
      volumes:
        - { name: ovnkube-config, configMap: { name: ovnkube-config } }
        - { name: env-overrides, configMap: { name: env-overrides, optional: true } }
        - $with: { secret: ovn-control-plane-metrics-cert }
          $include: shared/metrics-volume.yaml
---
$with:
  name: ovn-kubernetes-control-plane
  app: ovnkube-control-plane
  secret: ovn-control-plane-metrics-cert
  monitor: monitor-ovn-control-plane-metrics
  ports: '${{ [{name: "metrics", port: 9108}] }}'
$include: shared/metrics-service.yaml
