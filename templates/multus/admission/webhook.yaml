apiVersion: v1
kind: Service
metadata:
  name: multus-admission-controller
  namespace: ${{ namespace }}
  annotations:
    service.beta.openshift.io/serving-cert-secret-name: multus-admission-controller-secret
spec:
  selector: { app: multus-admission-controller }
  ports:
    - { name: webhook, port: 443, targetPort: 6443 }
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: multus.openshift.io
  annotations:
    service.beta.openshift.io/inject-cabundle: 'true'
webhooks:
  - name: multus-validating-config.k8s.io
    admissionReviewVersions: [v1]
    clientConfig:
      service:
        name: multus-admission-controller
        namespace: ${{ namespace }}
        path: /validate
    failurePolicy: Fail
    sideEffects: NoneOnDryRun
    timeoutSeconds: 30
    rules:
      - apiGroups: [k8s.cni.cncf.io]
        apiVersions: [v1]
        resources: [network-attachment-definitions]
        operations: [CREATE, UPDATE]
    matchConditions:
      # A definition that stays as it is can be applied again while the webhook is down.
      - name: spec-changes
        expression: request.operation == 'CREATE' || object.?spec != oldObject.?spec
      # OVN creates this one before there is a pod network for the webhook to run on.
      - name: not-ovn-default
        expression: "!(request.namespace == 'openshift-ovn-kubernetes' && request.name == 'default')"
