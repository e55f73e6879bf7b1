# It answers in its termination message, so it needs no rights.
apiVersion: v1
kind: Pod
metadata:
  name: ${{ spec.name }}
  namespace: ${{ spec.namespace }}
  labels: { netrule.io/probe: '${{ spec.role }}' }
spec:
  nodeName: ${{ spec.node }}
  hostNetwork: ${{ spec.role == "host" }}
  restartPolicy: Never
  automountServiceAccountToken: false
  terminationGracePeriodSeconds: 1
  priorityClassName: system-cluster-critical
  tolerations: [{ operator: Exists }]
  securityContext: { runAsNonRoot: true, runAsUser: 65532 }
  containers:
    - name: probe
      image: ${{ images.NETWORK_CHECK_TARGET_IMAGE }}
      args: ${{ spec.args }}
      resources:
        requests: { cpu: 10m, memory: 50Mi }
      securityContext:
        $include: shared/unprivileged.yaml
      terminationMessagePolicy: FallbackToLogsOnError
---
$if: spec.role == "echo"
apiVersion: v1
kind: Service
metadata:
  name: netrule-probe
  namespace: ${{ spec.namespace }}
  labels: { netrule.io/probe: echo }
spec:
  ipFamilyPolicy: PreferDualStack
  selector: { netrule.io/probe: echo }
  ports: [{ name: echo, protocol: TCP, port: 8080 }]
---
# The namespace may deny all traffic by default.
$if: spec.role == "echo"
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: netrule-probe
  namespace: ${{ spec.namespace }}
  labels: { netrule.io/probe: echo }
spec:
  podSelector: &probes
    matchExpressions: [{ key: netrule.io/probe, operator: Exists }]
  policyTypes: [Ingress, Egress]
  ingress: [{ from: [{ podSelector: *probes }] }]
  egress: [{}]
