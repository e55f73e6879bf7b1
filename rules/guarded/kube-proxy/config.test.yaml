base:
  .clusterCIDR: 10.244.0.0/16,fd00:244::/56

cases:
  iptables to ipvs is disruptive:
    applied: {}
    config: { .mode: ipvs }
    fires: { modeChange: from iptables to ipvs }

  a switch to nftables cleans up by itself:
    applied: { .mode: ipvs }
    config: { .mode: nftables }
    fires: []

  the pod ranges are CIDRs:
    config: { .clusterCIDR: 10.244.0.0 }
    verdict: rejected
    fires: clusterCIDR

  there is one range for each family:
    config: { .clusterCIDR: '10.244.0.0/16,10.245.0.0/16' }
    verdict: rejected
    fires: onePerFamily

  another way to detect pods does not read the ranges:
    config: { .clusterCIDR: none, .detectLocalMode: NodeCIDR }
    fires: []

  the ranges hold the pods:
    others:
      { KubeadmConfig: { kubeadm-config: { ClusterConfiguration: { networking: { podSubnet: 10.244.0.0/15 } } } } }
    fires: podRanges

  NodePorts are served on CIDRs:
    config: { .nodePortAddresses: [192.0.2.7] }
    verdict: rejected
    fires: nodePortAddresses

  IPVS takes over a node's address from externalIPs:
    config: { .mode: ipvs }
    others:
      KubeNode: { heron: { status: { addresses: [{ type: InternalIP, address: 192.0.2.11 }] } } }
      KubeService: { shop/web: { spec: { externalIPs: [192.0.2.11] } } }
    verdict: rejected
    fires: { externalIPs: web }

  IPVS beside MetalLB needs strict ARP:
    config: { .mode: ipvs }
    others: &metallb { MetalLBPool: { lan: { addresses: [192.0.2.128/28] } } }
    fires: strictARP

  it has it:
    config: { .mode: ipvs, .ipvs.strictARP: true }
    others: *metallb
    fires: []
