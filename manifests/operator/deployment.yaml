apiVersion: apps/v1
kind: Deployment
metadata:
  name: netrule
  namespace: openshift-network-operator
spec:
  # Further replicas stand by on a Lease. Each needs a node of its own, because of the host ports.
  replicas: 1
  strategy:
    type: RollingUpdate
    rollingUpdate: { maxSurge: 0, maxUnavailable: 1 }
  selector:
    matchLabels:
      app.kubernetes.io/name: netrule
  template:
    metadata:
      labels:
        app.kubernetes.io/name: netrule
    spec:
      serviceAccountName: netrule
      # It runs before there is a pod network, a Service network or cluster DNS.
      hostNetwork: true
      dnsPolicy: Default
      priorityClassName: system-cluster-critical
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{ key: node-role.kubernetes.io/control-plane, operator: Exists }]
              - matchExpressions: [{ key: node-role.kubernetes.io/master, operator: Exists }]
      tolerations:
        # A rollout may have cordoned the only node that it can run on.
        - { key: node.kubernetes.io/unschedulable, operator: Exists, effect: NoSchedule }
        - { key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule }
        - { key: node-role.kubernetes.io/master, operator: Exists, effect: NoSchedule }
        - { key: node.kubernetes.io/not-ready, operator: Exists }
        - { key: node.kubernetes.io/network-unavailable, operator: Exists }
        - { key: node.cloudprovider.kubernetes.io/uninitialized, operator: Exists }
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: netrule
          image: &image netrule:0.1.0
          args:
            - operator
            - --health-address=9180
            - --metrics-address=9181
            # For Prometheus. It answers only to the token in the Secret netrule-metrics.
            - --scrape-address=*:9182
            # The API server calls the node's address, which needs no Service network.
            - --webhook-url=https://$(NETRULE_NODE_IP):9183
            - --api-server-file=/host/apiserver-url.env
          env:
            # The MTU probe and the connectivity checks run this same image.
            - name: NETRULE_IMAGE
              value: *image
            - name: NETRULE_NODE_IP
              valueFrom: { fieldRef: { fieldPath: status.hostIP } }
            - name: OPERATOR_NAMESPACE
              valueFrom: { fieldRef: { fieldPath: metadata.namespace } }
          # Operand images, RELEASE_VERSION and NETRULE_API_SERVER go here.
          envFrom:
            - configMapRef: { name: netrule-env, optional: true }
          ports:
            - { name: health, containerPort: 9180 }
            - { name: metrics, containerPort: 9181 }
            - { name: scrape, containerPort: 9182 }
            - { name: webhook, containerPort: 9183 }
          livenessProbe:
            httpGet: { host: 127.0.0.1, port: health, path: /healthz }
            timeoutSeconds: 10
          readinessProbe:
            httpGet: { host: 127.0.0.1, port: health, path: /readyz }
            timeoutSeconds: 10
          resources:
            requests: { cpu: 20m, memory: 128Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: api-server, mountPath: /host/apiserver-url.env, readOnly: true }
            - { name: metrics-token, mountPath: /var/run/netrule/metrics, readOnly: true }
      volumes:
        # OpenShift keeps the API server's address here. Elsewhere the file is empty.
        - name: api-server
          hostPath: { path: /etc/kubernetes/apiserver-url.env, type: FileOrCreate }
        # The operator creates it, where the Prometheus Operator's APIs are served.
        - name: metrics-token
          secret: { secretName: netrule-metrics, optional: true }
