$include: addons/common/namespace.yaml
---
$with: { account: linux-bridge, privileged: true, hostNetwork: false, hostPID: false }
$include: addons/common/agent-account.yaml
---
$with:
  name: kube-cni-linux-bridge-plugin
  selector: '${{ {name: "kube-cni-linux-bridge-plugin"} }}'
  account: linux-bridge
$include: addons/common/agent.yaml
spec:
  template:
    spec:
      automountServiceAccountToken: false
      initContainers:
        - $include: addons/common/container.yaml
          name: install-cni-plugins
          image: ${{ images.LINUX_BRIDGE_IMAGE }}
          command: [/bin/bash, -c, $include: addons/linux-bridge/install.sh, install]
          args: [/usr/src/github.com/containernetworking/plugins/bin, /opt/cni/bin, bridge, tuning]
          securityContext: { privileged: true, readOnlyRootFilesystem: true }
          volumeMounts:
            - { name: cnibin, mountPath: /opt/cni/bin }
            - { name: tmp, mountPath: /tmp }
      containers:
        - $include: addons/common/container.yaml
          name: cni-plugins
          image: ${{ images.LINUX_BRIDGE_IMAGE }}
          command: [/bin/bash, -c, $include: addons/linux-bridge/idle.sh]
          securityContext: { readOnlyRootFilesystem: true }
      volumes:
        - $with: { name: cnibin, path: '${{ operands.cniBinDir }}' }
          $include: shared/host-folder.yaml
        - { name: tmp, emptyDir: {} }
