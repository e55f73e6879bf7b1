$with: { name: ovnkube-node, held: '${{ ovn.rollout.holdNode }}' }
$include: [shared/node-daemonset.yaml, ovn/_ordered.yaml]
metadata:
  annotations:
    networkoperator.openshift.io/default-masquerade-network-cidrs: ${{ ovn.subnets.masqueradeV4.clusterDefault }},${{ ovn.subnets.masqueradeV6.clusterDefault }}
    networkoperator.openshift.io/ipsec-enabled: { $if: ovn.encryption.enabled, $then: 'true' }
spec:
  template:
    spec:
      serviceAccountName: ovn-kubernetes-node
      hostPID: true
      containers:
        - $with: { name: ovn-controller, memory: 300Mi }
          $include: ovn/_container.yaml
          command:
            - $with: { keys: $(K8S_NODE) }
              $include: shared/with-overrides.yaml
            - $include: ovn/controller.sh
            - ovn-controller
          args:
            - --syslog-method=${{ operands.literal(.policyAuditConfig.destination) }}
            - -vFACILITY:${{ .policyAuditConfig.syslogFacility }}
          env:
            $include: ovn/_env.yaml
          securityContext: { privileged: true }
          volumeMounts:
            - $include: ovn/_switch-mounts.yaml
            - { name: log-ovn, mountPath: /var/log/ovn }
            - { name: syslog, mountPath: /dev/log }

        - $with: { name: ovn-acl-logging, memory: 20Mi }
          $include: ovn/_container.yaml
          command:
            - /bin/bash
            - -c
            - $include: ovn/audit-log.sh
            - ovn-acl-logging
          args:
            - /var/log/ovn
            - ${{ string(.policyAuditConfig.maxFileSize * 1000000) }}
            - ${{ string(.policyAuditConfig.maxLogFiles) }}
          volumeMounts:
            - { name: run-ovn, mountPath: /run/ovn }
            - { name: log-ovn, mountPath: /var/log/ovn }

        - $with: { name: kube-rbac-proxy-node, port: 9103, upstream: 29103 }
          $include: shared/metrics-sidecar.yaml
        - $with: { name: kube-rbac-proxy-ovn-metrics, port: 9105, upstream: 29105 }
          $include: shared/metrics-sidecar.yaml

        - $with: { name: northd, memory: 70Mi }
          $include: ovn/_container.yaml
          command:
            - $with: { keys: _master }
              $include: shared/with-overrides.yaml
            - $include: ovn/northd.sh
            - northd
          env:
            $include: ovn/_env.yaml
          volumeMounts:
            - $include: ovn/_mounts.yaml
            - { name: log-ovn, mountPath: /var/log/ovn }

        - $with: { db: nb, keys: _master $(K8S_NODE), probe: 60000 }
          $include: ovn/_database.yaml
          # The NB_Global row. ovnkube waits until the two names are its zone's.
          args:
            - name="$(K8S_NODE)"
            - options:name="$(K8S_NODE)"
            - options:northd_probe_interval=10000
            - options:northd-backoff-interval-ms=300
            # With advertised routes through the host, a reply may come by another path, and look invalid to OVN.
            - options:use_ct_inv_match=${{ not (ovn.transport.advertising and gatewayMode == "local") }}
            - ipsec=${{ ovn.encryption.enabled }}
            - options:ipsec_encapsulation=${{ ovn.encryption.encapsulated }}
        - $with: { db: sb, keys: _master, probe: 180000 }
          $include: ovn/_database.yaml

        - $include: ovn/_ovnkube-controller.yaml
      volumes:
        - { name: run-ovn, hostPath: { path: /var/run/ovn-ic } }
        - { name: etc-ovn, hostPath: { path: /var/lib/ovn-ic/etc } }
        - { name: log-ovn, hostPath: { path: /var/log/ovn } }
        - { name: run-openvswitch, hostPath: { path: /var/run/openvswitch } }
        - { name: lib-openvswitch, hostPath: { path: /var/lib/openvswitch/data } }
        - { name: syslog, hostPath: { path: /dev/log } }
        - { name: cni-bin, hostPath: { path: '${{ operands.cniBinDir }}' } }
        - { name: cni-config, hostPath: { path: '${{ network.operands.pluginConfigDir }}' } }
        - { name: cni-socket, hostPath: { path: /run/ovn-kubernetes } }
        - { name: cni-state, hostPath: { path: /var/lib/cni/networks/ovn-k8s-cni-overlay } }
        - { name: netns, hostPath: { path: /run/netns } }
        - { name: pod-resources, hostPath: { path: /var/lib/kubelet/pod-resources } }
        - { name: systemd-socket, hostPath: { path: /run/systemd/private } }
        - { name: systemd-units, hostPath: { path: /etc/systemd/system } }
        - { name: host, hostPath: { path: / } }
        - { name: ovnkube-config, configMap: { name: ovnkube-config } }
        - { name: env-overrides, configMap: { name: env-overrides, optional: true } }
        - $with: { secret: ovn-node-metrics-cert }
          $include: shared/metrics-volume.yaml
---
$with:
  name: ovn-kubernetes-node
  app: ovnkube-node
  secret: ovn-node-metrics-cert
  monitor: monitor-ovn-node
  ports: '${{ [{name: "metrics", port: 9103}, {name: "ovn-metrics", port: 9105}] }}'
$include: shared/metrics-service.yaml
