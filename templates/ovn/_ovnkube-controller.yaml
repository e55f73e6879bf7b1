# The container that programs a node's OVN and serves its CNI plugin.
$with: { name: ovnkube-controller, memory: 600Mi }
$include: ovn/_container.yaml
command:
  - $with: { keys: $(K8S_NODE) }
    $include: shared/with-overrides.yaml
  - $include: ovn/node.sh
  - ovnkube-controller
args:
  - --init-ovnkube-controller=$(K8S_NODE)
  - --init-node=$(K8S_NODE)
  - --config-file=/run/ovnkube-config/ovnkube.conf
  - --inactivity-probe=180000
  - --enable-multicast
  - --ovn-empty-lb-events
  - --disable-snat-multiple-gws
  - --export-ovs-metrics
  - --metrics-bind-address=127.0.0.1:29103
  - --ovn-metrics-bind-address=127.0.0.1:29105
  - { $if: .gatewayConfig.ipForwarding != "Global", $then: --disable-forwarding }
  - ${{ flags(commonFlags) }}
  - ${{ flags(nodeFlags) }}
env:
  - $include: ovn/_ovnkube-env.yaml
  - name: IP_FORWARDING
    value: ${{ if .gatewayConfig.ipForwarding == "Global" then "1" else "0" }}
  - name: UNTRACKED_PORTS
    value: ${{ join(untrackedPorts, ",") }}
  # OpenShift's hosts make this bridge. Elsewhere the script looks for it.
  - { $if: facts.openshift, name: GATEWAY_INTERFACE, value: br-ex }
securityContext: { privileged: true }
readinessProbe:
  exec:
    command: [test, -f, /etc/cni/net.d/10-ovn-kubernetes.conf]
  initialDelaySeconds: 5
  periodSeconds: 30
lifecycle:
  preStop:
    exec:
      command: [rm, -f, /etc/cni/net.d/10-ovn-kubernetes.conf]
volumeMounts:
  - $include: ovn/_switch-mounts.yaml
  - { name: etc-ovn, mountPath: /var/log/ovnkube }
  - { name: ovnkube-config, mountPath: /run/ovnkube-config }
  - { name: cni-bin, mountPath: /cni-bin-dir }
  - { name: cni-config, mountPath: /etc/cni/net.d }
  - { name: cni-socket, mountPath: /run/ovn-kubernetes }
  - { name: cni-state, mountPath: /var/lib/cni/networks/ovn-k8s-cni-overlay }
  - { name: netns, mountPath: /run/netns, readOnly: true, mountPropagation: HostToContainer }
  # CPU pinning asks the kubelet which CPUs pods hold. The folder, since a restarted kubelet makes a new socket.
  - { name: pod-resources, mountPath: /var/lib/kubelet/pod-resources, readOnly: true }
  - { name: systemd-socket, mountPath: /run/systemd/private, readOnly: true, mountPropagation: HostToContainer }
  - { name: systemd-units, mountPath: /etc/systemd/system, readOnly: true }
  # The image's iptables is the host's own, run in a chroot.
  - { name: host, mountPath: /host, readOnly: true, mountPropagation: HostToContainer }
