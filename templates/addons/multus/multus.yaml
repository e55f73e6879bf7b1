$include: addons/common/namespace.yaml
---
$include: shared/network-attachment-crd.yaml
---
$with: { account: multus, privileged: true, hostNetwork: true, hostPID: true }
$include: addons/common/agent-account.yaml
---
$include: multus/common/cluster-role.yaml
---
$with: { name: multus, role: multus, account: multus, namespace: '${{ facts.operandNamespace }}' }
$include: shared/cluster-binding.yaml
---
$with:
  namespace: ${{ facts.operandNamespace }}
  settings: '${{ {socketDir: "/host/run/multus/"} }}'
$include: multus/common/config.yaml
---
$with:
  name: multus
  selector: '${{ {name: "kube-multus-ds-amd64"} }}'
  account: multus
$include: addons/common/agent.yaml
spec:
  template:
    spec:
      hostNetwork: true
      hostPID: true
      terminationGracePeriodSeconds: 10
      initContainers:
        - $include: addons/common/container.yaml
          name: install-multus-binary
          image: ${{ images.MULTUS_IMAGE }}
          command: [/usr/src/multus-cni/bin/install_multus, -d, /host/opt/cni/bin, -t, thick]
          securityContext: { privileged: true }
          volumeMounts:
            - { name: cnibin, mountPath: /host/opt/cni/bin }
      containers:
        - $with: { readyFile: '' }
          $include: [addons/common/container.yaml, multus/common/container.yaml]
          env:
            - $with: { name: MULTUS_NODE_NAME, path: spec.nodeName }
              $include: shared/field-env.yaml
          volumeMounts:
            - $include: multus/common/mounts.yaml
            - { name: run, mountPath: /host/run }
      volumes:
        - $include: multus/common/volumes.yaml
        - { name: run, hostPath: { path: /run } }
---
$with: { account: multus-config-keeper, privileged: true, hostNetwork: true, hostPID: false }
$include: addons/common/agent-account.yaml
---
$with:
  name: multus-config-keeper
  selector: '${{ {name: "multus-config-keeper"} }}'
  account: multus-config-keeper
  pullPolicy: ${{ spec.imagePullPolicy }}
$include: [addons/common/agent.yaml, multus/common/keeper.yaml]
