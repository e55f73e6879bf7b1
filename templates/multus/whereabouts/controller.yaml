# Divides a range among the nodes, for definitions that set node_slice_size.
$with: { name: whereabouts-controller }
$include: shared/workload.yaml
kind: Deployment
metadata:
  annotations:
    networkoperator.openshift.io/non-critical: ''
spec:
  replicas: 1
  template:
    spec:
      serviceAccountName: multus-ancillary-tools
      priorityClassName: system-cluster-critical
      tolerations:
        - { key: node-role.kubernetes.io/control-plane, operator: Exists }
        - { key: node-role.kubernetes.io/master, operator: Exists }
      containers:
        - name: whereabouts
          image: ${{ images.WHEREABOUTS_CNI_IMAGE }}
          command: [/usr/src/whereabouts/bin/node-slice-controller]
          env:
            $include: multus/whereabouts/_env.yaml
          securityContext:
            $include: shared/unprivileged.yaml
          resources:
            requests: { cpu: 100m, memory: 100Mi }
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - { name: config, mountPath: /host/etc/cni/net.d/whereabouts.d }
      volumes:
        - { name: config, configMap: { name: whereabouts-flatfile-config } }
---
$with: { name: whereabouts-controller, app: whereabouts-controller, ports: '${{ [] }}' }
$include: multus/common/traffic.yaml
