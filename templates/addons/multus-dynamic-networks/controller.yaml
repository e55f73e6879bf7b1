$include: addons/common/namespace.yaml
---
$with: { account: dynamic-networks-controller, privileged: true, hostNetwork: false, hostPID: false }
$include: addons/common/agent-account.yaml
---
$with: { name: dynamic-networks-controller }
$include: shared/cluster-role.yaml
rules:
  - apiGroups: [k8s.cni.cncf.io]
    resources: [network-attachment-definitions]
    verbs: [get, list, watch]
  - apiGroups: ['']
    resources: [pods, pods/status]
    verbs: [get, list, watch, update]
  - $include: shared/events-rule.yaml
---
$with:
  name: dynamic-networks-controller
  role: dynamic-networks-controller
  account: dynamic-networks-controller
  namespace: ${{ facts.operandNamespace }}
$include: shared/cluster-binding.yaml
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: dynamic-networks-controller-config
  namespace: ${{ facts.operandNamespace }}
data:
  dynamic-networks-config.json: |
    ${{ toJSON({criSocketPath: "/host{.hostCRISocketPath}", multusSocketPath: "/host{multusSocket}"}) }}
---
$with:
  name: dynamic-networks-controller-ds
  selector: '${{ {name: "dynamic-networks-controller"} }}'
  account: dynamic-networks-controller
$include: addons/common/agent.yaml
spec:
  template:
    spec:
      terminationGracePeriodSeconds: 10
      containers:
        - $include: addons/common/container.yaml
          name: dynamic-networks-controller
          image: ${{ images.MULTUS_DYNAMIC_NETWORKS_CONTROLLER_IMAGE }}
          command: [/dynamic-networks-controller, -config=/etc/dynamic-networks-controller/dynamic-networks-config.json]
          env:
            - $with: { name: NODE_NAME, path: spec.nodeName }
              $include: shared/field-env.yaml
          # A new Multus daemon makes a new socket, which only a restart of this container mounts.
          livenessProbe: &reachesMultus
            exec:
              command: [curl, --fail, --unix-socket, '/host${{ multusSocket }}', localhost/healthz]
            initialDelaySeconds: 15
            periodSeconds: 5
          readinessProbe: *reachesMultus
          securityContext: { privileged: true }
          resources:
            requests: { cpu: 100m, memory: 50Mi }
          volumeMounts:
            - { name: config, mountPath: /etc/dynamic-networks-controller, readOnly: true }
            - { name: multus-socket, mountPath: '/host${{ multusSocket }}' }
            - { name: cri-socket, mountPath: '/host${{ .hostCRISocketPath }}' }
      volumes:
        - { name: config, configMap: { name: dynamic-networks-controller-config } }
        - { name: multus-socket, hostPath: { path: '${{ multusSocket }}', type: Socket } }
        - { name: cri-socket, hostPath: { path: '${{ .hostCRISocketPath }}', type: Socket } }
