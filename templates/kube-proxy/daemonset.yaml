apiVersion: v1
kind: ConfigMap
metadata:
  name: proxy-config
  namespace: ${{ namespace }}
data:
  kube-proxy-config.yaml: ${{ file }}
---
$with: { name: kube-proxy }
$include: shared/node-daemonset.yaml
metadata:
  name: openshift-kube-proxy
spec:
  updateStrategy:
    rollingUpdate: { maxUnavailable: 33% }
  template:
    spec:
      serviceAccountName: openshift-kube-proxy
      containers:
        - name: kube-proxy
          image: ${{ images.KUBE_PROXY_IMAGE }}
          # Found on the PATH: Kubernetes's image and OpenShift's keep it in different folders.
          command: [kube-proxy]
          args:
            - --config=/config/kube-proxy-config.yaml
            - --hostname-override=$(K8S_NODE_NAME)
            - --v=${{ network.operands.verbosity }}
          env:
            - $include: shared/api-env.yaml
            - $with: { name: K8S_NODE_NAME, path: spec.nodeName }
              $include: shared/field-env.yaml
          ports:
            - { name: healthz, containerPort: '${{ healthz.port }}' }
          # /healthz also fails while the node is being removed, which is no reason for a restart.
          livenessProbe:
            $with: { path: /livez }
            $include: kube-proxy/_probe.yaml
          readinessProbe:
            $with: { path: /healthz }
            $include: kube-proxy/_probe.yaml
          resources:
            requests: { cpu: 100m, memory: 200Mi }
          securityContext: { privileged: true }
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - { name: config, mountPath: /config, readOnly: true }
            # OpenShift's image runs the host's iptables in a chroot; Kubernetes's has its own.
            - $if: facts.openshift
              $then:
                - { name: host, mountPath: /host, readOnly: true, mountPropagation: HostToContainer }
              $else:
                - { name: modules, mountPath: /lib/modules, readOnly: true }
                - { name: xtables-lock, mountPath: /run/xtables.lock }
        - $with: { name: kube-rbac-proxy, port: '${{ metricsPort }}', upstream: 29102 }
          $include: shared/metrics-sidecar.yaml
      volumes:
        - { name: config, configMap: { name: proxy-config } }
        - $if: facts.openshift
          $then:
            - { name: host, hostPath: { path: / } }
          $else:
            - { name: modules, hostPath: { path: /lib/modules } }
            - { name: xtables-lock, hostPath: { path: /run/xtables.lock, type: FileOrCreate } }
        - $with: { secret: kube-proxy-metrics-certs }
          $include: shared/metrics-volume.yaml
---
$with:
  name: openshift-kube-proxy
  app: kube-proxy
  secret: kube-proxy-metrics-certs
  monitor: monitor-kube-proxy
  ports: '${{ [{name: "metrics", port: metricsPort}] }}'
$include: shared/metrics-service.yaml
