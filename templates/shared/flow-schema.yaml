# A busy API server serves a provider's requests as it does the kubelets'. With: namespace.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: ${{ namespace }}
spec:
  matchingPrecedence: 500
  priorityLevelConfiguration: { name: system }
  distinguisherMethod: { type: ByUser }
  rules:
    - subjects:
        - kind: ServiceAccount
          serviceAccount: { name: '*', namespace: '${{ namespace }}' }
      resourceRules:
        - { apiGroups: ['*'], resources: ['*'], verbs: ['*'], namespaces: ['*'], clusterScope: true }
      nonResourceRules:
        - { nonResourceURLs: ['*'], verbs: ['*'] }
