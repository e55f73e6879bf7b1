$with: { name: network-check-source, placement: '${{ source }}' }
$include: diagnostics/_workload.yaml
kind: Deployment
spec:
  replicas: 1
  strategy:
    type: Recreate
  template:
    spec:
      serviceAccountName: network-diagnostics
      tolerations: { $if: has(source.tolerations), $then: '${{ source.tolerations }}' }
      containers:
        - name: check-endpoints
          image: ${{ images.NETWORK_CHECK_SOURCE_IMAGE }}
          args: [check-endpoints, '--listen=*:17698']
          env:
            - $with: { name: POD_NAME, path: metadata.name }
              $include: shared/field-env.yaml
            - $with: { name: POD_NAMESPACE, path: metadata.namespace }
              $include: shared/field-env.yaml
          ports:
            - { name: check-endpoints, containerPort: 17698 }
          resources:
            requests: { cpu: 10m, memory: 80Mi }
          securityContext:
            $include: shared/unprivileged.yaml
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
---
$with: { name: network-check-source }
$include: diagnostics/_service.yaml
spec:
  clusterIP: None
  ports:
    - { name: check-endpoints, port: 17698 }
---
$with: { name: network-check-source }
$include: diagnostics/_policy.yaml
spec:
  podSelector:
    matchLabels:
      app: network-check-source
  ingress:
    - ports:
        - port: 17698
  egress:
    - {}
