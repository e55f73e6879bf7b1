$with:
  name: kubemacpool-service
  selector: '${{ {"control-plane": "mac-controller-manager"} }}'
  port: 8000
$include: addons/common/webhook-service.yaml
---
# Both hooks fail closed, so a selector that is too wide would stop every pod of the cluster.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: kubemacpool-mutator
webhooks:
  - $with: { service: kubemacpool-service, path: /mutate-pods }
    $include: addons/common/webhook.yaml
    name: mutatepods.kubemacpool.io
    failurePolicy: Fail
    sideEffects: NoneOnDryRun
    rules:
      - { apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE] }
    namespaceSelector:
      matchExpressions:
        - &notEarly
          - { key: runlevel, operator: NotIn, values: ['0', '1'] }
          - { key: openshift.io/run-level, operator: NotIn, values: ['0', '1'] }
        - { key: mutatepods.kubemacpool.io, operator: In, values: [allocate] }
  - $with: { service: kubemacpool-service, path: /mutate-virtualmachines }
    $include: addons/common/webhook.yaml
    name: mutatevirtualmachines.kubemacpool.io
    failurePolicy: Fail
    sideEffects: NoneOnDryRun
    rules:
      - { apiGroups: [kubevirt.io], apiVersions: [v1], resources: [virtualmachines], operations: [CREATE, UPDATE] }
    namespaceSelector:
      matchExpressions:
        - *notEarly
        - { key: mutatevirtualmachines.kubemacpool.io, operator: NotIn, values: [ignore] }
