base:
  data.ipam: kubernetes
  data.enable-ipv6: false
  data.kube-proxy-replacement: 'true'
  data.enable-bpf-masquerade: true

cases:
  netkit is disruptive for running pods:
    applied: {}
    config: { data.datapath-mode: netkit }
    fires: modeChange

  netkit needs BPF host routing:
    config: { data.datapath-mode: netkit, data.enable-bpf-masquerade: false }
    fires: netkit

  other devices are disruptive:
    applied: { data.devices: enp+ }
    config: { data.devices: eth+ }
    fires: devicesChange

  so is naming the devices that were detected:
    applied: {}
    config: { data.devices: eth0 }
    fires: devicesChange

  devices can be added and reordered:
    applied: { data.devices: eth0 eth1 }
    config: { data.devices: 'eth1,eth2,eth0' }
    fires: []

  another MTU is disruptive:
    applied: {}
    config: { data.mtu: 9000 }
    fires: mtuChange

  leaving another plugin is disruptive:
    applied: { data.cni-chaining-mode: aws-cni }
    fires: chainingChange

  portmap can be added:
    applied: {}
    config: { data.cni-chaining-mode: portmap }
    fires: []

  BIG TCP does not work through the node's stack:
    config: { data.enable-ipv4-big-tcp: true, data.enable-host-legacy-routing: true }
    verdict: rejected
    fires: bigTcp

  skipping connection tracking needs native routing:
    config: { data.install-no-conntrack-iptables-rules: true }
    verdict: rejected
    fires: noConntrack

  a tuned cluster is accepted:
    config:
      data.routing-mode: native
      data.ipv4-native-routing-cidr: 10.0.0.0/8
      data.datapath-mode: netkit
      data.enable-ipv4-big-tcp: true
      data.install-no-conntrack-iptables-rules: true
    fires: []
