apiVersion: apps/v1
kind: Deployment
metadata:
  name: netrule-guard
  namespace: netrule-guard
spec:
  # The API server enforces the policies by itself, so they hold while this pod is away.
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: netrule-guard
  template:
    metadata:
      labels:
        app.kubernetes.io/name: netrule-guard
    spec:
      serviceAccountName: netrule
      # No user is named, since OpenShift chooses its own. The image's is not root.
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: netrule
          image: netrule:0.1.0
          args: [operator, --guard-only, '--health-address=*:9180', '--metrics-address=*:9181']
          env:
            - name: OPERATOR_NAMESPACE
              valueFrom: { fieldRef: { fieldPath: metadata.namespace } }
          # NETRULE_ADMISSION=deny goes here.
          envFrom:
            - configMapRef: { name: netrule-env, optional: true }
          ports:
            - { name: health, containerPort: 9180 }
            - { name: metrics, containerPort: 9181 }
          livenessProbe:
            httpGet: { port: health, path: /healthz }
            timeoutSeconds: 10
          readinessProbe:
            httpGet: { port: health, path: /readyz }
            timeoutSeconds: 10
          resources:
            requests: { cpu: 10m, memory: 96Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
