base:
  spec.addresses: [192.168.10.0/25]

cases:
  addresses can be spelt another way, and grow up to the next pool:
    applied: {}
    config:
      spec.addresses: [192.168.10.64 - 192.168.10.199, 192.168.10.0/26]
    others: { MetalLBPool: { next: { addresses: [192.168.10.200-192.168.10.210] } } }
    fires: []

  losing addresses is disruptive:
    applied: {}
    config:
      spec.addresses: [192.168.10.10-192.168.10.100]
    fires: { addressesLost: '192.168.10.0-192.168.10.9, 192.168.10.101-192.168.10.127' }

  entries cannot overlap:
    config:
      spec.addresses: [192.168.10.0/24, 192.168.10.5-192.168.10.9]
    verdict: rejected
    fires: ownOverlap

  pools cannot overlap:
    others: { MetalLBPool: { next: { addresses: [192.168.10.127-192.168.10.150] } } }
    verdict: rejected
    fires: { overlap: IPAddressPool next }

  a range runs upwards:
    config:
      spec.addresses: [192.168.10.100-192.168.10.20]
    verdict: rejected
    fires: schema.type

  the Services that hold lost addresses are named:
    applied: {}
    config: { spec.addresses: [192.168.10.0/26] }
    others:
      {
        KubeService:
          {
            web/shop: { spec: { type: LoadBalancer }, status: { loadBalancer: { ingress: [{ ip: 192.168.10.99 }] } } },
          },
      }
    fires: { addressesLost: web/shop }

  so are those that ask for one:
    applied: {}
    config: { spec.addresses: [192.168.10.0/26] }
    others:
      KubeService:
        web/shop:
          metadata: { annotations: { metallb.io/loadBalancerIPs: 192.168.10.99 } }
          spec: { type: LoadBalancer }
    fires: { addressesLost: web/shop }

  addresses that no Service holds can go:
    applied: {}
    config: { spec.addresses: [192.168.10.0/26] }
    others:
      {
        KubeService:
          { web/shop: { spec: { type: LoadBalancer }, status: { loadBalancer: { ingress: [{ ip: 192.168.10.9 }] } } } },
      }
    fires: []

  addresses can move to another pool:
    applied: {}
    config: { spec.addresses: [192.168.10.0/26] }
    others: { MetalLBPool: { next: { addresses: [192.168.10.64/26] } } }
    fires: []

  a pool in use is needed:
    removed: true
    others:
      {
        KubeService:
          { web/shop: { spec: { type: LoadBalancer }, status: { loadBalancer: { ingress: [{ ip: 192.168.10.9 }] } } } },
      }
    fires: { removed: web/shop }

  an empty one is not:
    removed: true
    listed: [KubeService]
    fires: []

  a pool loses its advertisement:
    applied: {}
    othersBefore: { MetalLBL2Advertisement: { all: {} } }
    others: {}
    fires: advertised

  a pool in use never had one:
    listed: [MetalLBL2Advertisement]
    others:
      {
        KubeService:
          { web/shop: { spec: { type: LoadBalancer }, status: { loadBalancer: { ingress: [{ ip: 192.168.10.9 }] } } } },
      }
    fires: advertised

  an advertisement can select it by label:
    applied: {}
    metadata: { name: lan, labels: { zone: a } }
    othersBefore: { MetalLBL2Advertisement: { lan: { ipAddressPools: [lan] } } }
    others: { MetalLBBGPAdvertisement: { zone: { ipAddressPoolSelectors: [{ matchLabels: { zone: a } }] } } }
    fires: []

  Calico can announce it:
    listed: [MetalLBL2Advertisement]
    others:
      KubeService:
        { web/shop: { spec: { type: LoadBalancer }, status: { loadBalancer: { ingress: [{ ip: 192.168.10.9 }] } } } }
      CalicoBGPConfiguration: { default: { serviceLoadBalancerIPs: [{ cidr: 192.168.10.0/24 }] } }
    fires: []

  a pool stays clear of the nodes:
    others:
      KubeNode:
        alder: { status: { addresses: [{ type: InternalIP, address: 192.168.10.9 }] } }
        birch: { status: { addresses: [{ type: InternalIP, address: 192.168.10.200 }] } }
    verdict: rejected
    fires: { nodes: alder }

  and of another provider's pool:
    others: { CiliumLoadBalancerPool: { lan: { blocks: [{ cidr: 192.168.10.0/28 }] } } }
    fires: shared

  a Service that names the pool asks for one of its addresses:
    metadata: { name: lan }
    others:
      KubeService:
        web/shop:
          metadata: { annotations: { metallb.io/address-pool: lan, metallb.io/loadBalancerIPs: 192.168.10.200 } }
          spec: { type: LoadBalancer }
    fires: { requested: web/shop }

  a pool that a Service names is needed:
    removed: true
    metadata: { name: lan }
    listed: [KubeService]
    others:
      KubeService:
        web/shop:
          metadata: { annotations: { metallb.io/address-pool: lan } }
          spec: { type: LoadBalancer }
    fires: { named: web/shop }
