$include: addons/common/namespace.yaml
---
$with: { account: macvtap-cni, privileged: true, hostNetwork: true, hostPID: true }
$include: addons/common/agent-account.yaml
---
# With an empty list, the plugin offers every physical link and bond.
apiVersion: v1
kind: ConfigMap
metadata:
  name: macvtap-deviceplugin-config
  namespace: ${{ facts.operandNamespace }}
data:
  DP_MACVTAP_CONF: '[]'
---
$with:
  name: macvtap-cni
  selector: '${{ {name: "macvtap-cni"} }}'
  account: macvtap-cni
$include: addons/common/agent.yaml
spec:
  template:
    spec:
      hostNetwork: true
      hostPID: true
      priorityClassName: system-node-critical
      automountServiceAccountToken: false
      initContainers:
        - $include: [addons/common/container.yaml, shared/install-binaries.yaml]
          name: install-cni
          image: ${{ images.MACVTAP_CNI_IMAGE }}
          args: [/macvtap-cni=macvtap]
      containers:
        - $include: addons/common/container.yaml
          name: macvtap-cni
          image: ${{ images.MACVTAP_CNI_IMAGE }}
          command: [/macvtap-deviceplugin, -v, '3', -logtostderr]
          envFrom:
            - configMapRef:
                name: ${{ .devicePluginConfig }}
          securityContext: { privileged: true }
          resources:
            requests: { cpu: 60m, memory: 30Mi }
          volumeMounts:
            - { name: device-plugins, mountPath: /var/lib/kubelet/device-plugins }
      volumes:
        - $with: { name: cnibin, path: '${{ operands.cniBinDir }}' }
          $include: shared/host-folder.yaml
        - { name: device-plugins, hostPath: { path: /var/lib/kubelet/device-plugins } }
