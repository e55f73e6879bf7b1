# Where hosts may have their own libreswan there are two DaemonSets, and on each node one of them idles.
$for: 'place in if onHosts then ["containerized", "host"] else ["containerized"]'
$with: { name: ovn-ipsec, namespace: '${{ ovn.deploy.namespace }}', memory: 100Mi }
$include: shared/node-daemonset.yaml
metadata:
  name: ovn-ipsec-${{ place }}
spec:
  template:
    spec:
      serviceAccountName: ovn-kubernetes-node
      hostPID: ${{ onHosts }}
      initContainers:
        - $with: { name: ovn-keys }
          $include: ovn/_container.yaml
          command:
            - /bin/bash
            - -c
            - $include: ovn-ipsec/keys.sh
            - ovn-keys
          args: [/var/lib/openvswitch/etc/keys, /signer-ca/ca-bundle.crt]
          env:
            - $include: shared/api-env.yaml
            - $with: { name: K8S_NODE, path: spec.nodeName }
              $include: shared/field-env.yaml
          securityContext: { privileged: true }
          volumeMounts:
            - { name: run-openvswitch, mountPath: /var/run/openvswitch }
            - { name: etc-openvswitch, mountPath: /var/lib/openvswitch/etc }
            - { name: signer-ca, mountPath: /signer-ca }
      containers:
        - $include: ovn/_container.yaml
          command:
            - /bin/bash
            - -c
            - $include: ovn-ipsec/daemon.sh
            - ovn-ipsec
          args: ['${{ place }}', '${{ string(onHosts) }}']
          securityContext: { privileged: true }
          volumeMounts:
            - { name: log-openvswitch, mountPath: /var/log/openvswitch }
            - { name: cni-config, mountPath: /cni-config, readOnly: true }
            - { name: signer-ca, mountPath: /signer-ca }
            - $if: place == "host"
              $then:
                - { name: etc, mountPath: /etc }
                - { name: lib, mountPath: /var/lib }
                - { name: run, mountPath: /var/run }
              $else:
                - { name: run-openvswitch, mountPath: /var/run/openvswitch }
                - { name: etc-openvswitch, mountPath: /var/lib/openvswitch/etc }
      volumes:
        - { name: run-openvswitch, hostPath: { path: /var/run/openvswitch } }
        - { name: etc-openvswitch, hostPath: { path: /var/lib/openvswitch/etc } }
        - { name: log-openvswitch, hostPath: { path: /var/log/openvswitch } }
        - { name: cni-config, hostPath: { path: '${{ network.operands.pluginConfigDir }}' } }
        - { name: signer-ca, configMap: { name: signer-ca } }
        - $if: place == "host"
          $then:
            - { name: etc, hostPath: { path: /etc } }
            - { name: lib, hostPath: { path: /var/lib } }
            - { name: run, hostPath: { path: /var/run } }
