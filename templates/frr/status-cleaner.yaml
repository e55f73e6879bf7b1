# Deletes the state of nodes that no longer run FRR, and serves the webhook.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: frr-k8s-statuscleaner
  namespace: ${{ namespace }}
  annotations:
    networkoperator.openshift.io/non-critical: ''
spec:
  replicas: 1
  # Its port is the host's, so a new pod cannot start beside an old one.
  strategy:
    type: RollingUpdate
    rollingUpdate: { maxSurge: 0, maxUnavailable: 1 }
  selector:
    matchLabels: &labels { component: frr-k8s-statuscleaner }
  template:
    metadata:
      labels: *labels
    spec:
      $include: shared/control-plane-pod.yaml
      serviceAccountName: frr-k8s-daemon
      containers:
        - $with: { name: frr-k8s-statuscleaner, memory: 50Mi, withFRR: false }
          $include: frr/_container.yaml
          command: [/statuscleaner]
          args:
            - --namespace=${{ namespace }}
            - --frrk8s-selector=component=frr-k8s
            - --webhook-port=9123
            - --disable-cert-rotation=true
          env:
            $include: shared/api-env.yaml
          ports:
            - { name: webhook, containerPort: 9123 }
          readinessProbe:
            tcpSocket: { port: webhook }
          securityContext:
            $include: shared/unprivileged.yaml
          volumeMounts:
            - { name: cert, mountPath: /tmp/k8s-webhook-server/serving-certs, readOnly: true }
      volumes:
        - { name: cert, secret: { secretName: frr-k8s-webhook-server-cert } }
---
# It does not start without a certificate, even where nothing calls its webhook.
$if: not facts.openshift
apiVersion: network.operator.openshift.io/v1
kind: OperatorPKI
metadata:
  name: frr-k8s-webhook-server
  namespace: ${{ namespace }}
spec:
  targetCert:
    commonName: frr-k8s-webhook-service.${{ namespace }}.svc
---
$if: facts.openshift
apiVersion: v1
kind: Service
metadata:
  name: frr-k8s-webhook-service
  namespace: ${{ namespace }}
  annotations:
    service.beta.openshift.io/serving-cert-secret-name: frr-k8s-webhook-server-cert
spec:
  selector: { component: frr-k8s-statuscleaner }
  ports:
    - { port: 443, targetPort: webhook }
---
# Refuses an FRRConfiguration that conflicts with the others on some node.
$if: facts.openshift
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: frr-k8s-validating-webhook-configuration-ocp
  annotations:
    service.beta.openshift.io/inject-cabundle: 'true'
webhooks:
  - name: frrconfigurationsvalidationwebhook.metallb.io
    admissionReviewVersions: [v1]
    clientConfig:
      service:
        name: frr-k8s-webhook-service
        namespace: ${{ namespace }}
        path: /validate-frrk8s-metallb-io-v1beta1-frrconfiguration
    failurePolicy: Fail
    sideEffects: None
    rules:
      - apiGroups: [frrk8s.metallb.io]
        apiVersions: [v1beta1]
        resources: [frrconfigurations]
        operations: [CREATE, UPDATE]
