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
    fires: { overlap: of the IPAddressPool next }

  a range runs upwards:
    config:
      spec.addresses: [192.168.10.100-192.168.10.20]
    verdict: rejected
    fires: schema.type
