$with: { name: network-check-target, placement: '${{ target }}' }
$include: diagnostics/_workload.yaml
kind: DaemonSet
spec:
  updateStrategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 10%
  template:
    spec:
      serviceAccountName: network-check-target
      tolerations:
        $if: has(target.tolerations)
        $then: ${{ target.tolerations }}
        $else: [{ operator: Exists }]
      containers:
        - name: network-check-target-container
          image: ${{ images.NETWORK_CHECK_TARGET_IMAGE }}
          args: [check-target, '--listen=*:8080']
          env:
            - $with: { name: K8S_NODE_NAME, path: spec.nodeName }
              $include: shared/field-env.yaml
          ports:
            - containerPort: 8080
          readinessProbe:
            httpGet: { path: /, port: 8080 }
            timeoutSeconds: 10
          resources:
            requests: { cpu: 10m, memory: 40Mi }
          securityContext:
            $include: shared/unprivileged.yaml
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
---
$with: { name: network-check-target }
$include: diagnostics/_service.yaml
spec:
  # Each family gets its own EndpointSlices, and so its own checks.
  ipFamilyPolicy: PreferDualStack
  ports:
    - { port: 80, targetPort: 8080 }
---
$with: { name: network-check-target }
$include: diagnostics/_policy.yaml
spec:
  podSelector:
    matchLabels:
      app: network-check-target
  ingress:
    - ports:
        - port: 8080
