# What FRR starts with. The controller then sends it the merged FRRConfigurations.
apiVersion: v1
kind: ConfigMap
metadata:
  name: frr-startup
  namespace: ${{ namespace }}
data:
  daemons: |
    vtysh_enable=yes
    MAX_FDS=65536
    zebra_options="-A 127.0.0.1 -s 90000000"
    staticd_options="-A 127.0.0.1"
    bgpd=yes
    bgpd_options="-A 127.0.0.1 -p ${{ bgpPort }}"
    bfdd=yes
    bfdd_options="-A 127.0.0.1"
  vtysh.conf: |
    service integrated-vtysh-config
  frr.conf: |
    log stdout informational
---
$with: { name: frr-k8s }
$include: shared/node-daemonset.yaml
spec:
  selector:
    matchLabels: { component: frr-k8s }
  template:
    metadata:
      labels: { component: frr-k8s }
    spec:
      serviceAccountName: frr-k8s-daemon
      # The controller tells the reloader of a new config by a signal.
      shareProcessNamespace: true
      # A daemon that stops in good order withdraws its routes, which a graceful restart would have kept.
      terminationGracePeriodSeconds: 0
      initContainers:
        - $with: { name: copy-files, memory: 10Mi, withFRR: false }
          $include: frr/_container.yaml
          command: [/bin/sh, -ec, 'cp -fL /startup/* /etc/frr/; cp -f /frr-reloader.sh /frr-status /etc/frr_reloader/']
          # FRR's own user, who must be able to rewrite them.
          securityContext: { runAsUser: 100, runAsGroup: 101 }
          volumeMounts:
            - $include: frr/_mounts.yaml
            - { name: startup, mountPath: /startup }
      containers:
        - $with: { name: controller, memory: 200Mi, withFRR: false }
          $include: frr/_container.yaml
          command: [/frr-k8s]
          args:
            - --node-name=$(NODE_NAME)
            - --namespace=${{ namespace }}
            - --metrics-bind-address=127.0.0.1:9140
          env:
            - $include: frr/_env.yaml
            - { name: FRR_CONFIG_FILE, value: /etc/frr_reloader/frr.conf }
            - { name: FRR_RELOADER_PID_FILE, value: /etc/frr_reloader/reloader.pid }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: tools, mountPath: /etc/frr_reloader }

        - $with: { name: frr, memory: 200Mi, withFRR: true }
          $include: frr/_container.yaml
          command: [/sbin/tini, -s, --, /usr/lib/frr/docker-start]
          securityContext:
            capabilities: { add: [NET_ADMIN, NET_BIND_SERVICE, NET_RAW, SYS_ADMIN] }
          readinessProbe:
            exec:
              command: [vtysh, --daemon=bgpd, --command=show version]
            timeoutSeconds: 5
          volumeMounts:
            $include: frr/_mounts.yaml

        - $with: { name: reloader, memory: 20Mi, withFRR: true }
          $include: frr/_container.yaml
          command: [/etc/frr_reloader/frr-reloader.sh]
          volumeMounts:
            $include: frr/_mounts.yaml

        - $with: { name: frr-status, memory: 20Mi, withFRR: true }
          $include: frr/_container.yaml
          command: [/etc/frr_reloader/frr-status]
          args:
            - --node-name=$(NODE_NAME)
            - --namespace=${{ namespace }}
            - --pod-name=$(POD_NAME)
          env:
            $include: frr/_env.yaml
          volumeMounts:
            $include: frr/_mounts.yaml
      volumes:
        - { name: startup, configMap: { name: frr-startup } }
        - $for: volume in ["config", "sockets", "tools"]
          name: ${{ volume }}
          emptyDir: {}
