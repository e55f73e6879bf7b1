$with:
  name: nmstate-webhook
  selector: ${{ webhookPods }}
  account: nmstate-handler
  user: 1000
$include: addons/common/controller.yaml
spec:
  template:
    spec:
      containers:
        - $include: [addons/common/controller-container.yaml, addons/nmstate/_container.yaml]
          env:
            - $include: addons/nmstate/_env.yaml
            - { name: RUN_WEBHOOK_SERVER, value: '' }
          ports:
            - { name: webhook-server, containerPort: 9443 }
          readinessProbe:
            httpGet: { scheme: HTTPS, path: /readyz, port: webhook-server }
            initialDelaySeconds: 10
          volumeMounts:
            - { name: tls-key-pair, mountPath: /tmp/k8s-webhook-server/serving-certs/, readOnly: true }
      volumes:
        - { name: tls-key-pair, secret: { secretName: '${{ webhookSecret }}' } }
---
# Writes the Secret nmstate-webhook and the webhooks' caBundle.
$with:
  name: nmstate-cert-manager
  selector: '${{ {name: "nmstate-cert-manager"} }}'
  account: nmstate-handler
  user: 1000
$if: not facts.openshift
$include: addons/common/controller.yaml
spec:
  strategy: { type: Recreate }
  template:
    spec:
      containers:
        - $include: [addons/common/controller-container.yaml, addons/nmstate/_container.yaml]
          env:
            $include: [addons/nmstate/_env.yaml, addons/common/cert-manager-env.yaml]
---
$include: addons/common/controller-egress.yaml
---
$with: { name: nmstate-allow-ingress-to-webhook, selector: '${{ webhookPods }}', protocol: TCP, port: 9443 }
$include: addons/common/controller-ingress.yaml
---
$with: { name: nmstate-webhook, selector: '${{ webhookPods }}', port: 9443 }
$include: addons/common/webhook-service.yaml
metadata:
  annotations:
    $if: facts.openshift
    service.beta.openshift.io/serving-cert-secret-name: ${{ webhookSecret }}
---
# The certificate manager finds this by its name.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: nmstate
  annotations:
    $if: facts.openshift
    service.beta.openshift.io/inject-cabundle: 'true'
webhooks:
  $for: |-
    hook in [
      {name: "mutate", parts: [""]},
      {name: "status-mutate", parts: ["/status"]},
      {name: "timestamp-mutate", parts: ["", "/status"]},
    ]
  $with: { service: nmstate-webhook, path: '/nodenetworkconfigurationpolicies-${{ hook.name }}' }
  $include: addons/common/webhook.yaml
  name: nodenetworkconfigurationpolicies-${{ hook.name }}.nmstate.io
  # The policy that repairs a broken network must not wait for a webhook on that network.
  failurePolicy: Ignore
  sideEffects: None
  rules:
    - apiGroups: [nmstate.io]
      apiVersions: [v1, v1beta1]
      operations: [CREATE, UPDATE]
      resources:
        $for: part in hook.parts
        $do: nodenetworkconfigurationpolicies${{ part }}
