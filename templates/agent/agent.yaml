# manifests/probes is generated from this file.
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: netrule-agent
value: 1000000000
preemptionPolicy: Never
description: netrule's probes are scheduled early, and never take another pod's place.
---
$with: { name: network-check-target }
$include: shared/account.yaml
automountServiceAccountToken: false
---
$with: { name: network-check-target, placement: '${{ target }}' }
$include: diagnostics/_workload.yaml
kind: DaemonSet
metadata:
  labels: &agent { app.kubernetes.io/name: netrule-agent }
spec:
  updateStrategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 10%
  template:
    metadata:
      labels: *agent
    spec:
      serviceAccountName: network-check-target
      enableServiceLinks: false
      terminationGracePeriodSeconds: 1
      tolerations:
        $if: has(target.tolerations)
        $then: ${{ target.tolerations }}
        $else: [{ operator: Exists }]
      containers:
        - name: network-check-target-container
          image: ${{ images.NETWORK_CHECK_TARGET_IMAGE }}
          args: [agent, '--listen=*:8080', --service-port=8081]
          env:
            - $with: { name: K8S_NODE_NAME, path: spec.nodeName }
              $include: shared/field-env.yaml
            - { name: NODE_OPTIONS, value: --max-semi-space-size=1 }
          ports:
            - containerPort: 8080
          # It fails while traffic does, which tells the operator to read the agent's report.
          readinessProbe:
            httpGet: { path: /ready, port: 8080 }
            periodSeconds: 1
            failureThreshold: 1
            timeoutSeconds: 10
          resources:
            requests: { cpu: 10m, memory: 40Mi }
          securityContext:
            $include: shared/unprivileged.yaml
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - { name: plan, mountPath: /var/run/netrule/agent, readOnly: true }
      volumes:
        - name: plan
          projected:
            sources:
              - downwardAPI:
                  items: [{ path: plan, fieldRef: { fieldPath: "metadata.annotations['netrule.io/plan']" } }]
              - configMap: { name: netrule-agent, optional: true }
---
# What the agents try as a Service and as a NodePort. The operator labels some of them to stand behind it.
apiVersion: v1
kind: Service
metadata:
  name: netrule-agent
  namespace: ${{ namespace }}
spec:
  type: NodePort
  ipFamilyPolicy: PreferDualStack
  publishNotReadyAddresses: true
  selector: { app.kubernetes.io/name: netrule-agent, netrule.io/serving: 'true' }
  ports: [{ port: 8081 }]
---
$with: { name: network-check-target }
$include: diagnostics/_policy.yaml
spec:
  podSelector: &agents
    matchLabels:
      app: network-check-target
  ingress:
    - ports: [{ port: 8080 }, { port: 8081 }]
    - ports: [{ protocol: UDP, port: 8080 }]
      from: [{ podSelector: *agents }]
  egress:
    - {}
