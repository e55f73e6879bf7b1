# The operator puts both in the router's namespace, and makes the router their owner.
apiVersion: k8s.cni.cncf.io/v1
kind: NetworkAttachmentDefinition
metadata:
  name: ${{ name }}
  annotations:
    release.openshift.io/version: ${{ facts.release }}
spec:
  config: ${{ config }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: egress-router-cni-deployment
  labels:
    app: egress-router-cni
  annotations:
    release.openshift.io/version: ${{ facts.release }}
spec:
  replicas: 1
  # Two pods would hold one address, so the old one goes first.
  strategy:
    type: RollingUpdate
    rollingUpdate: { maxSurge: 0, maxUnavailable: 1 }
  selector:
    matchLabels:
      app: egress-router-cni
  template:
    metadata:
      labels:
        app: egress-router-cni
      annotations:
        k8s.v1.cni.cncf.io/networks: ${{ networks }}
        # The plugin reads the attachment only when a pod starts.
        netrule.io/config-hash: ${{ sha256(config) }}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 1
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        runAsUser: { $if: not facts.openshift, $then: 65532 }
      containers:
        # The plugin's rules do the routing. The container only keeps their network namespace alive.
        - name: egress-router-cni-pod
          image: ${{ images.EGRESS_ROUTER_CNI_IMAGE }}
          command: [sleep, infinity]
          resources:
            requests: { cpu: 100m }
          securityContext:
            $include: shared/unprivileged.yaml
          terminationMessagePolicy: FallbackToLogsOnError
