apiVersion: v1
kind: ServiceAccount
metadata:
  name: mtu-prober
  namespace: ${{ spec.namespace }}
---
# It may write its one ConfigMap, and not the records and rule packs beside it.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: mtu-prober
  namespace: ${{ spec.namespace }}
rules:
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [mtu]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: mtu-prober
  namespace: ${{ spec.namespace }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: mtu-prober }
subjects:
  - kind: ServiceAccount
    name: mtu-prober
    namespace: ${{ spec.namespace }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: mtu-prober
  namespace: ${{ spec.namespace }}
  annotations:
    networkoperator.openshift.io/create-only: ''
spec:
  # A Job that has ended without an answer goes away, and the operator makes another.
  ttlSecondsAfterFinished: 30
  template:
    spec:
      serviceAccountName: mtu-prober
      hostNetwork: true
      restartPolicy: OnFailure
      priorityClassName: system-cluster-critical
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - { key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule }
        - { key: node-role.kubernetes.io/master, operator: Exists, effect: NoSchedule }
        - { key: node.kubernetes.io/not-ready, operator: Exists, effect: NoSchedule }
        - { key: node.kubernetes.io/network-unavailable, operator: Exists, effect: NoSchedule }
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: prober
          image: ${{ images.NETWORK_CHECK_TARGET_IMAGE }}
          args:
            - probe-mtu
            - --namespace=${{ spec.namespace }}
            - --name=mtu
          env:
            - name: KUBERNETES_SERVICE_HOST
              value: ${{ facts.apiServer.host }}
            - name: KUBERNETES_SERVICE_PORT
              value: ${{ string(facts.apiServer.port) }}
          resources:
            requests: { cpu: 10m, memory: 20Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
