base:
  .clusterDNS: [10.96.0.10]
  .clusterDomain: cluster.local

cases:
  kubeadm's defaults agree:
    applied: {}
    others: &defaults { KubeadmConfig: { kubeadm-config: { ClusterConfiguration: { networking: {} } } } }
    fires: []

  the Service range and the domain were changed in kubeadm alone:
    others:
      KubeadmConfig:
        kubeadm-config:
          { ClusterConfiguration: { networking: { serviceSubnet: 172.16.128.0/24, dnsDomain: shop.internal } } }
    fires: [dnsInServices, clusterDomain]

  the DNS Service has the tenth address:
    config: { .clusterDNS: [10.96.0.53] }
    others: *defaults
    fires: { dnsService: 10.96.0.10 }

  node-local DNS is link-local, and moving to it is disruptive:
    applied: {}
    config: { .clusterDNS: [169.254.20.10] }
    others: *defaults
    fires: dnsChange

  a node's range has room for its pods:
    others: &flannel
      CanalConfig: { rke2-canal-config: { net-conf.json: { Network: 10.244.0.0/16 } } }
      KubeNode: { heron: { spec: { podCIDRs: [10.244.0.0/24] } } }
    fires: []

  more pods than addresses:
    config: { .maxPods: 500 }
    others: *flannel
    fires: { maxPods: addresses for 253 }
