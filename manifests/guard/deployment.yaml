apiVersion: apps/v1
kind: Deployment
metadata:
  name: netrule-guard
  namespace: netrule-guard
spec:
  # While this pod is away, writes pass the webhook by, and the API server still enforces the policies.
  replicas: 1
  # A new pod has registered its webhook by then.
  minReadySeconds: 10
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
          args:
            - operator
            - --guard-only
            - --health-address=*:9180
            - --metrics-address=*:9181
            - --webhook-url=https://$(NETRULE_POD_IP):9183
            - --webhook-service=netrule-guard
          env:
            - name: NETRULE_POD_IP
              valueFrom: { fieldRef: { fieldPath: status.podIP } }
            - name: OPERATOR_NAMESPACE
              valueFrom: { fieldRef: { fieldPath: metadata.namespace } }
          # NETRULE_ADMISSION=deny goes here.
          envFrom:
            - configMapRef: { name: netrule-env, optional: true }
          ports:
            - { name: health, containerPort: 9180 }
            - { name: metrics, containerPort: 9181 }
            - { name: webhook, containerPort: 9183 }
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
