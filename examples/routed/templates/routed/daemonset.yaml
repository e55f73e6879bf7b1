# It holds a program and no setting, so old and new pods can share it.
apiVersion: v1
kind: ConfigMap
metadata:
  name: routed-plugin
  namespace: ${{ namespace }}
data:
  routed: { $include: routed/plugin.sh }
---
$with: { name: routed }
$include: shared/node-daemonset.yaml
spec:
  template:
    spec:
      serviceAccountName: routed
      initContainers:
        - $include: shared/install-binaries.yaml
          name: install-plugins
          image: ${{ images.ROUTED_IMAGE }}
          args:
            - /usr/lib/cni/host-local
            - /usr/lib/cni/loopback
            - /usr/lib/cni/portmap
            - /usr/lib/cni/ptp
            - /plugin/routed
          volumeMounts:
            - { name: cnibin, mountPath: /host/opt/cni/bin }
            - { name: plugin, mountPath: /plugin, readOnly: true }
      containers:
        - name: agent
          image: ${{ images.ROUTED_IMAGE }}
          command: [/bin/bash, -c, { $include: routed/agent.sh }, agent]
          env:
            - $with: { name: NODE_NAME, path: spec.nodeName }
              $include: shared/field-env.yaml
            - { name: API_SERVER, value: '${{ operands.endpoint(facts.apiServer.host, facts.apiServer.port) }}' }
            - { name: FAMILIES, value: '${{ families }}' }
            - { name: POD_POOLS, value: '${{ join(pools.pods, " ") }}' }
            - { name: MODE, value: '${{ .mode }}' }
            - { name: PORT, value: '${{ string(.port) }}' }
            - { name: MTU, value: '${{ string(network.operands.movingMTU.interfaces ?? .mtu) }}' }
            - { name: ROUTE_MTU, value: '${{ string(network.operands.movingMTU.routes ?? .mtu) }}' }
          # Not a readiness probe: it passes once and for all, and each run of it costs a process.
          startupProbe:
            exec: { command: [test, -e, /tmp/ready] }
            periodSeconds: 1
            timeoutSeconds: 10
            failureThreshold: 600
          resources:
            requests: { cpu: 10m, memory: 20Mi }
          securityContext: { privileged: true }
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - { name: cni-config, mountPath: /host/cni-config }
            - { name: state, mountPath: /run/routed }
      volumes:
        - $with: { name: cnibin, path: '${{ operands.cniBinDir }}' }
          $include: shared/host-folder.yaml
        - $with: { name: cni-config, path: '${{ network.operands.pluginConfigDir }}' }
          $include: shared/host-folder.yaml
        - $with: { name: state, path: /run/routed }
          $include: shared/host-folder.yaml
        - { name: plugin, configMap: { name: routed-plugin, defaultMode: 493 } }
