$with:
  settings: |-
    ${{ {
      readinessindicatorfile: if has(readyFile) then "{defaultNetworkDir}/{readyFile}" else null,
      socketDir: "/host/run/multus/socket",
      daemonSocketDir: "/run/multus/socket",
      namespaceIsolation: true,
      globalNamespaces: "default,{namespace},openshift-sriov-network-operator,openshift-cnv",
      auxiliaryCNIChainName: "vendor-cni-chain",
    } }}
$include: multus/common/config.yaml
---
$with: { name: multus }
$include: shared/node-daemonset.yaml
spec:
  template:
    spec:
      serviceAccountName: multus
      hostPID: true
      initContainers:
        - $include: shared/install-binaries.yaml
          name: install-multus-binary
          image: ${{ images.MULTUS_IMAGE }}
          args: [/usr/src/multus-cni/bin]
      containers:
        - $with: { readyFile: '${{ readyFile ?? "" }}' }
          $include: multus/common/container.yaml
          env:
            - $include: shared/api-env.yaml
            - $with: { name: MULTUS_NODE_NAME, path: spec.nodeName }
              $include: shared/field-env.yaml
          volumeMounts:
            - $include: multus/common/mounts.yaml
            - { name: run, mountPath: /host/run/multus, mountPropagation: HostToContainer }
            - { name: default-network, mountPath: /host/run/multus/cni/net.d }
            - { $if: facts.openshift, name: etc-kubernetes, mountPath: /etc/kubernetes }
      volumes:
        - $include: multus/common/volumes.yaml
        - $with: { name: run, path: /run/multus }
          $include: shared/host-folder.yaml
        - $with: { name: default-network, path: '${{ operands.multusConfigDir }}' }
          $include: shared/host-folder.yaml
        - { $if: facts.openshift, name: etc-kubernetes, hostPath: { path: /etc/kubernetes } }
---
$with: { name: multus-config-keeper, pullPolicy: IfNotPresent }
$if: kept
$include: [shared/node-daemonset.yaml, multus/common/keeper.yaml]
