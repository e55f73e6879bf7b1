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
  settings: '${{ {multusAutoconfigDir: "/host/etc/cni/net.d", socketDir: "/host/run/multus/"} }}'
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
        - $include: [addons/common/container.yaml, multus/common/container.yaml]
          env:
            - $with: { name: MULTUS_NODE_NAME, path: spec.nodeName }
              $include: shared/field-env.yaml
          lifecycle:
            # With this file left behind, the runtime would call a daemon that is gone, and start no pod.
            preStop:
              exec:
                command: [rm, -f, /host/etc/cni/net.d/00-multus.conf]
          volumeMounts:
            - $include: multus/common/mounts.yaml
            - { name: run, mountPath: /host/run }
      volumes:
        - $include: multus/common/volumes.yaml
        - { name: run, hostPath: { path: /run } }
