base:
  .cidr: 10.48.0.0/16

cases:
  a pool can be disabled, beside one that it touches:
    applied: {}
    config: { .disabled: true, .blockSize: 26 }
    others: { CalicoIPPool: { next: { cidr: 10.49.0.0/16 } } }
    fires: []

  the range and the block size are frozen:
    applied: {}
    config: { .cidr: 10.48.0.0/15, .blockSize: 24 }
    verdict: rejected
    fires: [cidr, blockSize]

  the range is a network:
    config: { .cidr: 10.48.1.0/16 }
    verdict: rejected
    fires: hostBits

  the range is not link-local:
    config: { .cidr: 'fe80::/64' }
    verdict: rejected
    fires: linkLocal
    expressed: { .blockSize: 122 }

  pools cannot overlap, even disabled ones:
    others: { CalicoIPPool: { old: { cidr: 10.48.64.0/18, disabled: true } } }
    verdict: rejected
    fires: { overlap: IPPool old }

  a pool cannot overlap the Services:
    config: { .cidr: 10.100.0.0/16 }
    others: { KubeadmConfig: { kubeadm-config: { ClusterConfiguration: { networking: {} } } } }
    verdict: rejected
    fires: { services: 10.96.0.0/12 }

  a disabled pool may cover them:
    config: { .cidr: 10.100.0.0/16, .disabled: true }
    others: { KubeadmConfig: { kubeadm-config: { ClusterConfiguration: { networking: {} } } } }
    fires: []

  the block size has limits:
    config: { .blockSize: 19 }
    verdict: rejected
    fires: { blockRange: 20-32 }

  a block must fit in the pool:
    config: { .cidr: 10.48.0.0/28 }
    verdict: rejected
    fires: blockFits

  a disabled pool may be smaller than a block:
    config: { .cidr: 10.48.0.0/28, .disabled: true }
    fires: []

  a pool has one encapsulation, and IPIP is for IPv4:
    config: { .cidr: 'fd00::/64', .ipipMode: Always, .vxlanMode: Always }
    verdict: rejected
    fires: [oneEncapsulation, ipipFamily]

  another encapsulation is disruptive:
    applied: { .ipipMode: Always }
    config: { .vxlanMode: CrossSubnet }
    fires: [ipipChange, vxlanChange]

  a pool for Services has no other use, and no tunnel:
    config: { .allowedUses: [LoadBalancer, Workload], .vxlanMode: Always }
    verdict: rejected
    fires: [loadBalancerOnly, loadBalancerEncapsulation]

  a pool for Services may lie outside the pod subnet:
    config: { .allowedUses: [LoadBalancer] }
    others:
      { KubeadmConfig: { kubeadm-config: { ClusterConfiguration: { networking: { podSubnet: 10.244.0.0/16 } } } } }
    fires: []

  turning NAT or BGP export off is disruptive:
    applied: { .natOutgoing: true }
    config: { .disableBGPExport: true }
    fires: [natOutgoingChange, disableBGPExportChange]

  a selector must be valid:
    config: { .nodeSelector: rack = a }
    verdict: rejected
    fires: selector

  a selector must match a node:
    config: { .nodeSelector: rack == 'b' }
    others: { KubeNode: { alder: { metadata: { labels: { rack: a } } } } }
    fires: noNodes

  a pool that stays out of BGP is left alone:
    applied: { .disableBGPExport: true }
    config: { .disableBGPExport: true }
    fires: []
