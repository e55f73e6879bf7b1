# Every node's pod has the same account, but its token also names its node. This limits it to that node and its pods.
# With: account, namespace.
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: ${{ account }}-own-node
  spec:
    failurePolicy: Fail
    matchConstraints:
      resourceRules:
        - apiGroups: ['']
          apiVersions: [v1]
          operations: [UPDATE]
          resources: [nodes/status, pods/status, namespaces/status]
    matchConditions:
      - name: account
        expression: request.userInfo.username == 'system:serviceaccount:${{ namespace }}:${{ account }}'
    variables:
      - name: node
        expression: request.userInfo.?extra[?'authentication.kubernetes.io/node-name'][?0].orValue('')
    validations:
      - expression: variables.node != ''
        reason: Forbidden
        message: this token names no node; use the token of a running pod
      - expression: request.resource.resource != 'nodes' || object.metadata.name == variables.node
        reason: Forbidden
        messageExpression: "'node ' + variables.node + ' may not change another node'"
      - expression: request.resource.resource != 'pods' || oldObject.spec.?nodeName.orValue('') == variables.node
        reason: Forbidden
        messageExpression: "'node ' + variables.node + ' may change only the pods that run on it'"
      # A write to the status can also set labels, which choose where pods run and which policies apply.
      - expression: object.metadata.?labels.orValue({}) == oldObject.metadata.?labels.orValue({})
        reason: Forbidden
        message: a node may not change labels
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: ${{ account }}-own-node
  spec:
    policyName: ${{ account }}-own-node
    validationActions: [Deny]
