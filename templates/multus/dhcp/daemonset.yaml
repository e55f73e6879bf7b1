$with: { name: dhcp-daemon }
$include: shared/node-daemonset.yaml
spec:
  template:
    spec:
      automountServiceAccountToken: false
      containers:
        - name: dhcp-daemon
          image: ${{ images.CNI_PLUGINS_IMAGE }}
          command: [/bin/sh, -c, $include: multus/dhcp/start.sh]
          securityContext: { privileged: true }
          resources:
            requests: { cpu: 10m, memory: 65Mi }
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - { name: socket, mountPath: /host/run/cni }
            - { name: proc, mountPath: /host/proc }
            - { name: netns, mountPath: /host/var/run/netns, mountPropagation: HostToContainer }
      volumes:
        - $with: { name: socket, path: /run/cni }
          $include: shared/host-folder.yaml
        - $with: { name: netns, path: /run/netns }
          $include: shared/host-folder.yaml
        - { name: proc, hostPath: { path: /proc } }
