apiVersion: v1
kind: ConfigMap
metadata:
  name: sdn-config
  namespace: ${{ namespace }}
data:
  kube-proxy-config.yaml: ${{ file }}
---
$if: has(network.operands.movingMTU)
apiVersion: v1
kind: ConfigMap
metadata:
  name: sdn-config-mtu-migration
  namespace: ${{ namespace }}
data:
  mtu.yaml: |
    mtu: ${{ network.operands.movingMTU.interfaces }}
    routable-mtu: ${{ network.operands.movingMTU.routes }}
---
$with: { name: sdn }
$include: [shared/node-daemonset.yaml, sdn/_pools.yaml]
spec:
  template:
    spec:
      serviceAccountName: sdn
      hostPID: true
      containers:
        - name: sdn
          image: ${{ images.SDN_IMAGE }}
          command:
            - $with: { keys: $(K8S_NODE_NAME) }
              $include: shared/with-overrides.yaml
            - $include: sdn/node.sh
            - sdn
          args:
            - --node-name=$(K8S_NODE_NAME)
            - --node-ip=$(K8S_NODE_IP)
            - --platform-type=${{ network.operands.platform }}
            - --proxy-config=/config/kube-proxy-config.yaml
          env:
            - $include: shared/api-env.yaml
            - $with: { name: K8S_NODE_NAME, path: spec.nodeName }
              $include: shared/field-env.yaml
            - $with: { name: K8S_NODE_IP, path: status.hostIP }
              $include: shared/field-env.yaml
            - { name: OPENSHIFT_DNS_DOMAIN, value: cluster.local }
            - name: OPENSHIFT_SDN_LOG_LEVEL
              value: ${{ string(network.operands.verbosity) }}
          readinessProbe:
            exec:
              command: [test, -f, /etc/cni/net.d/80-openshift-network.conf]
            initialDelaySeconds: 5
            periodSeconds: 5
          lifecycle:
            preStop:
              exec:
                command: [rm, -f, /etc/cni/net.d/80-openshift-network.conf, /host-cni-bin/openshift-sdn]
          resources:
            requests: { cpu: 100m, memory: 200Mi }
          securityContext: { privileged: true }
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - { name: config, mountPath: /config, readOnly: true }
            - { $if: has(network.operands.movingMTU), name: mtu-migration, mountPath: /config-mtu-migration }
            - { name: env-overrides, mountPath: /env }
            - { name: cni-bin, mountPath: /host-cni-bin }
            - { name: cni-config, mountPath: /etc/cni/net.d }
            - { name: cni-state, mountPath: /var/lib/cni/networks/openshift-sdn }
            - { name: run-sdn, mountPath: /var/run/openshift-sdn }
            - { name: run-crio, mountPath: /var/run/crio }
            - { name: run-openvswitch, mountPath: /var/run/openvswitch, readOnly: true }
            - { name: run-dbus, mountPath: /var/run/dbus, readOnly: true }
            - { name: run-kubernetes, mountPath: /var/run/kubernetes, readOnly: true }
            - { name: modules, mountPath: /lib/modules, readOnly: true }
            - { name: sysconfig, mountPath: /etc/sysconfig, readOnly: true }
            - { name: netns, mountPath: /run/netns, readOnly: true, mountPropagation: HostToContainer }
            - { name: host, mountPath: /host, readOnly: true, mountPropagation: HostToContainer }
        - $with: { name: kube-rbac-proxy, port: 9101, upstream: 29101 }
          $include: shared/metrics-sidecar.yaml
      volumes:
        - { name: config, configMap: { name: sdn-config } }
        - $if: has(network.operands.movingMTU)
          name: mtu-migration
          configMap: { name: sdn-config-mtu-migration, optional: true }
        - { name: env-overrides, configMap: { name: env-overrides, optional: true } }
        - { name: cni-bin, hostPath: { path: '${{ operands.cniBinDir }}' } }
        - { name: cni-config, hostPath: { path: '${{ network.operands.pluginConfigDir }}' } }
        - { name: cni-state, hostPath: { path: /var/lib/cni/networks/openshift-sdn } }
        - { name: run-sdn, hostPath: { path: /var/run/openshift-sdn } }
        - { name: run-crio, hostPath: { path: /var/run/crio } }
        - { name: run-openvswitch, hostPath: { path: /var/run/openvswitch } }
        - { name: run-dbus, hostPath: { path: /var/run/dbus } }
        - { name: run-kubernetes, hostPath: { path: /var/run/kubernetes } }
        - { name: modules, hostPath: { path: /lib/modules } }
        - { name: sysconfig, hostPath: { path: /etc/sysconfig } }
        - { name: netns, hostPath: { path: /run/netns } }
        - { name: host, hostPath: { path: / } }
        - $with: { secret: sdn-metrics-certs }
          $include: shared/metrics-volume.yaml
---
$with:
  name: sdn
  app: sdn
  secret: sdn-metrics-certs
  monitor: monitor-sdn
  ports: '${{ [{name: "metrics", port: 9101}] }}'
$include: shared/metrics-service.yaml
