$with: { name: '${{ service }}', selector: '${{ pods }}', port: 9443 }
$include: addons/common/webhook-service.yaml
metadata:
  annotations:
    $if: facts.openshift
    service.beta.openshift.io/serving-cert-secret-name: ${{ secret }}
---
# It fails closed, so without a CA it would stop every virtual machine.
$if: trusted
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: kubevirt-ipam-controller-mutating-webhook-configuration
  annotations:
    $if: certManager
    $then:
      cert-manager.io/inject-ca-from: ${{ facts.operandNamespace }}/kubevirt-ipam-controller-serving-cert
    $else:
      service.beta.openshift.io/inject-cabundle: 'true'
webhooks:
  - $with: { path: /mutate-v1-pod }
    $include: addons/common/webhook.yaml
    name: ipam-claims.k8s.cni.cncf.io
    failurePolicy: Fail
    sideEffects: None
    objectSelector:
      matchLabels: { kubevirt.io: virt-launcher }
    rules:
      - { apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE] }
