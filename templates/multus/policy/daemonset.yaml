$include: shared/multi-network-policy-crd.yaml
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: multi-networkpolicy-custom-rules
  namespace: ${{ namespace }}
data:
  # IPv6 stops without neighbour discovery, and no policy can express it.
  custom-v6-rules.txt: |
    ${{ join(map(kind in ["neighbor-solicit", "neighbor-advert", "router-solicit", "router-advert"]: "icmpv6 type nd-{kind} accept"), "\n") }}
---
$with: { name: multus-networkpolicy }
$include: shared/node-daemonset.yaml
spec:
  template:
    spec:
      serviceAccountName: multus-ancillary-tools
      initContainers:
        - name: link-runtime
          image: ${{ images.MULTUS_NETWORKPOLICY_IMAGE }}
          command: [/bin/sh, -c, $include: multus/policy/link-runtime.sh, link-runtime]
          args: [/host/run, multi-networkpolicy-cri.sock]
          securityContext: { privileged: true }
          resources:
            requests: { cpu: 10m, memory: 10Mi }
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - { name: host, mountPath: /host }
      containers:
        - name: multus-networkpolicy
          image: ${{ images.MULTUS_NETWORKPOLICY_IMAGE }}
          args:
            - --host-prefix=/host
            - --container-runtime-endpoint=/run/multi-networkpolicy-cri.sock
            - --hostname-override=$(NODE_NAME)
            - --network-plugins=macvlan,sriov,ipvlan,bond
            - $for: direction in ["ingress", "egress"]
              $do: --custom-v6-${{ direction }}-rule-file=/etc/multi-networkpolicy/rules/custom-v6-rules.txt
          env:
            - $include: shared/api-env.yaml
            - $with: { name: NODE_NAME, path: spec.nodeName }
              $include: shared/field-env.yaml
          securityContext: { privileged: true }
          resources:
            requests: { cpu: 100m, memory: 80Mi }
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - { name: host, mountPath: /host, mountPropagation: HostToContainer }
            - { name: state, mountPath: /var/lib/multi-networkpolicy }
            - { name: rules, mountPath: /etc/multi-networkpolicy/rules, readOnly: true }
      volumes:
        - { name: host, hostPath: { path: / } }
        - $with: { name: state, path: /var/lib/multi-networkpolicy }
          $include: shared/host-folder.yaml
        - { name: rules, configMap: { name: multi-networkpolicy-custom-rules } }
