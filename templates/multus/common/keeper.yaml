# Lay this over a DaemonSet's basics where the runtime can also see the default network's config. With: pullPolicy.
# Multus deletes its own config as it stops, and the runtime would then start pods without their other networks.
# This pod outlives Multus's, and removes the config only when it is deleted itself, which is when Multus is removed.
spec:
  updateStrategy:
    type: RollingUpdate
    # The new pod takes over before the old one stops.
    rollingUpdate: { maxSurge: 10%, maxUnavailable: 0 }
  minReadySeconds: 2
  template:
    spec:
      hostNetwork: true
      automountServiceAccountToken: false
      containers:
        - name: keep-config
          image: ${{ images.MULTUS_IMAGE }}
          imagePullPolicy: ${{ pullPolicy }}
          command:
            - /bin/sh
            - -c
            - $include: multus/common/keep-config.sh
            - keep-config
          args: ['${{ multus.hosts.keptDir }}/00-multus.conf', /host/etc/cni/net.d, $(POD_UID), /tmp/leaving]
          env:
            - $with: { name: POD_UID, path: metadata.uid }
              $include: shared/field-env.yaml
          # A host that shuts down sends only the signal, so the config is still there when it boots.
          lifecycle:
            preStop:
              exec:
                command: [touch, /tmp/leaving]
          securityContext: { privileged: true }
          resources:
            requests: { cpu: 5m, memory: 10Mi }
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - { name: cni, mountPath: /host/etc/cni/net.d }
            - { name: output, mountPath: '${{ multus.hosts.keptDir }}', readOnly: true }
      volumes:
        - $with: { name: cni, path: '${{ operands.cniConfigDir }}' }
          $include: shared/host-folder.yaml
        - $with: { name: output, path: '${{ multus.hosts.keptDir }}' }
          $include: shared/host-folder.yaml
