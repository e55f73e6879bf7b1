$with:
  name: nmstate-handler
  selector: '${{ {name: "nmstate-handler"} }}'
  account: nmstate-handler
$include: addons/common/agent.yaml
spec:
  template:
    metadata:
      # The handlers find one another by this label.
      labels: { component: kubernetes-nmstate-handler }
    spec:
      hostNetwork: true
      dnsPolicy: Default
      priorityClassName: system-node-critical
      containers:
        - $include: [addons/common/container.yaml, addons/nmstate/_container.yaml]
          env:
            - $include: addons/nmstate/_env.yaml
            - $with: { name: NODE_NAME, path: spec.nodeName }
              $include: shared/field-env.yaml
            - { name: NMSTATE_INSTANCE_NODE_LOCK_FILE, value: /var/k8s_nmstate/handler_lock }
          readinessProbe:
            exec:
              command: [cat, /tmp/healthy]
            periodSeconds: 5
          livenessProbe:
            exec:
              command: [nmstatectl, show, lo]
            initialDelaySeconds: 60
            periodSeconds: 60
            timeoutSeconds: 10
            failureThreshold: 5
          securityContext: { privileged: true }
          resources:
            requests: { cpu: 100m, memory: 100Mi }
          volumeMounts:
            - { name: dbus, mountPath: /run/dbus/system_bus_socket }
            - { name: lock, mountPath: /var/k8s_nmstate }
            - { name: ovs, mountPath: /run/openvswitch }
            - { name: links, mountPath: /etc/systemd/network }
      volumes:
        - { name: dbus, hostPath: { path: /run/dbus/system_bus_socket, type: Socket } }
        - $with: { name: lock, path: /var/k8s_nmstate }
          $include: shared/host-folder.yaml
        - $with: { name: ovs, path: /run/openvswitch }
          $include: shared/host-folder.yaml
        - $with: { name: links, path: /etc/systemd/network }
          $include: shared/host-folder.yaml
