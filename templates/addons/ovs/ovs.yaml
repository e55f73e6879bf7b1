$include: addons/common/namespace.yaml
---
$with: { account: ovs-cni-marker, privileged: true, hostNetwork: true, hostPID: false }
$include: [addons/common/agent-account.yaml, addons/common/marker-rights.yaml]
---
$with:
  name: ovs-cni-amd64
  selector: '${{ {app: "ovs-cni"} }}'
  account: ovs-cni-marker
$include: addons/common/agent.yaml
spec:
  template:
    spec:
      hostNetwork: true
      priorityClassName: system-node-critical
      initContainers:
        - $include: [addons/common/container.yaml, shared/install-binaries.yaml]
          name: ovs-cni-plugin
          image: ${{ images.OVS_CNI_IMAGE }}
          args: [/ovs, /ovs-mirror-producer, /ovs-mirror-consumer]
      containers:
        - $include: addons/common/container.yaml
          name: ovs-cni-marker
          image: ${{ images.OVS_CNI_IMAGE }}
          command: [/marker]
          args:
            - -node-name=$(NODE_NAME)
            - -ovs-socket=unix:/host/var/run/openvswitch/db.sock
            - -healthcheck-interval=60
            - -logtostderr
          env:
            - $with: { name: NODE_NAME, path: spec.nodeName }
              $include: shared/field-env.yaml
          livenessProbe:
            exec:
              command: [/bin/sh, -c, $include: addons/ovs/alive.sh]
            initialDelaySeconds: 60
            periodSeconds: 60
          securityContext: { privileged: true }
          volumeMounts:
            - { name: ovs-var-run, mountPath: /host/var/run/openvswitch }
      volumes:
        - $with: { name: cnibin, path: '${{ operands.cniBinDir }}' }
          $include: shared/host-folder.yaml
        - { name: ovs-var-run, hostPath: { path: /var/run/openvswitch } }
