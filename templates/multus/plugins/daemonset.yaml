apiVersion: v1
kind: ConfigMap
metadata:
  name: default-cni-sysctl-allowlist
  namespace: ${{ namespace }}
data:
  allowlist.conf: |-
    ${{ join(map(name in safeSysctls: "^{name}$"), "\n") }}
---
$if: not facts.openshift
apiVersion: v1
kind: ConfigMap
metadata:
  name: netrule-cni-plugins
  namespace: ${{ namespace }}
data:
  netrule-return-path: { $include: multus/plugins/return-path.sh }
---
$with: { name: multus-additional-cni-plugins }
$include: shared/node-daemonset.yaml
spec:
  template:
    spec:
      serviceAccountName: multus-ancillary-tools
      initContainers:
        - $include: shared/install-binaries.yaml
          name: cni-plugins
          image: ${{ images.CNI_PLUGINS_IMAGE }}
          args: [/usr/src/plugins/bin]
          # Elsewhere a host brings its own reference plugins, and the default network may depend on those.
          env:
            $if: not facts.openshift
            $then: [{ name: KEEP_EXISTING, value: 'true' }]
        - $include: shared/install-binaries.yaml
          name: egress-router-binary-copy
          image: ${{ images.EGRESS_ROUTER_CNI_IMAGE }}
          args: [/usr/src/egress-router-cni/bin]
        - $if: not facts.openshift
          $include: shared/install-binaries.yaml
          name: netrule-cni-plugins
          image: ${{ images.CNI_PLUGINS_IMAGE }}
          args: [/plugins]
          volumeMounts:
            - { name: cnibin, mountPath: /host/opt/cni/bin }
            - { name: plugins, mountPath: /plugins }
        - $include: shared/install-binaries.yaml
          name: bond-cni-plugin
          image: ${{ images.BOND_CNI_PLUGIN_IMAGE }}
          args: [/bondcni]
        - $include: shared/install-binaries.yaml
          name: routeoverride-cni
          image: ${{ images.ROUTE_OVERRRIDE_CNI_IMAGE }}
          args: [/usr/src/route-override/bin]
        - $include: shared/install-binaries.yaml
          name: whereabouts-cni-bincopy
          image: ${{ images.WHEREABOUTS_CNI_IMAGE }}
          args: [/usr/src/whereabouts/bin]
        - $include: shared/install-binaries.yaml
          name: sysctl-allowlist
          image: ${{ images.CNI_PLUGINS_IMAGE }}
          command: [/bin/sh, -c, $include: shared/install-binaries.sh, install-allowlist, /host/etc/cni/tuning]
          args: [/sysctls/allowlist.conf]
          env: [{ name: KEEP_EXISTING, value: 'true' }]
          volumeMounts:
            - { name: tuning, mountPath: /host/etc/cni/tuning }
            - { name: sysctls, mountPath: /sysctls }
      containers:
        - name: kube-multus-additional-cni-plugins
          image: ${{ images.MULTUS_IMAGE }}
          command: [/bin/bash, -c, $include: multus/plugins/share-credentials.sh, share-credentials]
          args:
            - /host/etc/cni/net.d/whereabouts.d
            - /var/run/secrets/kubernetes.io/serviceaccount/token
            - /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
            - /etc/whereabouts/whereabouts.kubeconfig
            - /etc/whereabouts/whereabouts.conf
          env:
            - $include: shared/api-env.yaml
            - $with: { name: NODENAME, path: spec.nodeName }
              $include: shared/field-env.yaml
          securityContext: { privileged: true }
          resources:
            requests: { cpu: 10m, memory: 10Mi }
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - { name: cni, mountPath: /host/etc/cni/net.d }
            - { name: whereabouts, mountPath: /etc/whereabouts }
      volumes:
        - $with: { name: cnibin, path: '${{ operands.cniBinDir }}' }
          $include: shared/host-folder.yaml
        - $with: { name: cni, path: '${{ operands.cniConfigDir }}' }
          $include: shared/host-folder.yaml
        - $with: { name: tuning, path: /etc/cni/tuning }
          $include: shared/host-folder.yaml
        - { name: sysctls, configMap: { name: default-cni-sysctl-allowlist } }
        - { $if: not facts.openshift, name: plugins, configMap: { name: netrule-cni-plugins, defaultMode: 493 } }
        - { name: whereabouts, configMap: { name: whereabouts-flatfile-config } }
