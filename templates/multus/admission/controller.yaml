$with: { account: multus-ac, role: multus-admission-controller-webhook, binding: multus-admission-controller-webhook }
$include: multus/common/observer-rights.yaml
---
$with: { name: multus-admission-controller }
$include: shared/workload.yaml
kind: Deployment
metadata:
  annotations:
    networkoperator.openshift.io/non-critical: ''
spec:
  replicas: ${{ if facts.controlPlane.nodes == 1 then 1 else 2 }}
  selector:
    matchLabels: &labels
      namespace: ${{ namespace }}
  template:
    metadata:
      labels: *labels
    spec:
      $include: shared/control-plane-pod.yaml
      hostNetwork: false
      serviceAccountName: multus-ac
      securityContext: { runAsNonRoot: true, runAsUser: 65534 }
      containers:
        - name: multus-admission-controller
          image: ${{ images.MULTUS_ADMISSION_CONTROLLER_IMAGE }}
          command: [/usr/bin/webhook]
          args:
            - -bind-address=0.0.0.0
            - -port=6443
            - -tls-cert-file=/etc/webhook/tls.crt
            - -tls-private-key-file=/etc/webhook/tls.key
            - -metrics-listen-address=127.0.0.1:9091
            - -ignore-namespaces=openshift-etcd,openshift-console,openshift-ingress-canary
            - -alsologtostderr=true
          securityContext:
            $include: shared/unprivileged.yaml
          resources:
            requests: { cpu: 10m, memory: 50Mi }
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - { name: webhook-certs, mountPath: /etc/webhook, readOnly: true }
        - $with: { name: kube-rbac-proxy, port: 8443, upstream: 9091 }
          $include: shared/metrics-sidecar.yaml
      volumes:
        - { name: webhook-certs, secret: { secretName: multus-admission-controller-secret } }
        - $with: { secret: multus-admission-controller-metrics }
          $include: shared/metrics-volume.yaml
---
$with: { name: multus-admission-controller, app: multus-admission-controller, ports: '${{ [6443, 8443] }}' }
$include: multus/common/traffic.yaml
---
$with:
  name: multus-admission-controller-metrics
  app: multus-admission-controller
  secret: multus-admission-controller-metrics
  monitor: monitor-multus-admission-controller
  ports: '${{ [{name: "metrics", port: 8443}] }}'
$include: shared/metrics-service.yaml
