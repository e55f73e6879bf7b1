ruleset: guarded.attachment

cases:
  bounds, exclusions and a gateway that is kept back:
    config:
      spec.config:
        type: macvlan
        ipam:
          type: whereabouts
          range: 192.0.2.0/24
          range_start: 192.0.2.0
          range_end: 192.0.2.99
          exclude: [192.0.2.1, 192.0.2.16/28]
          gateway: 192.0.2.1
    fires: []

  a /31 has no address to give:
    config:
      spec.config: { type: macvlan, ipam: { type: whereabouts, range: 192.0.2.0/31 } }
    verdict: rejected
    fires: rangeSize

  a bound has no prefix length:
    config:
      spec.config: { type: macvlan, ipam: { type: whereabouts, range: 192.0.2.0/24, range_end: 192.0.2.9/24 } }
    verdict: rejected
    fires: bounds

  bounds outside the range are ignored:
    config:
      spec.config:
        {
          type: macvlan,
          ipam: { type: whereabouts, range: 192.0.2.0/24, range_start: 192.0.3.1, range_end: 'fd00::9' },
        }
    verdict: accepted
    fires: [startInRange, endInRange]

  an end before the start is ignored:
    config:
      spec.config:
        {
          type: macvlan,
          ipam: { type: whereabouts, range: 192.0.2.0/24, range_start: 192.0.2.90, range_end: 192.0.2.9 },
        }
    fires: { endInRange: before range_start }

  exclude takes no first and last address:
    config:
      spec.config: { type: macvlan, ipam: { type: whereabouts, range: 192.0.2.0/24, exclude: [192.0.2.1-192.0.2.9] } }
    verdict: rejected
    fires: exclude

  exclude leaves some addresses:
    config:
      spec.config: { type: macvlan, ipam: { type: whereabouts, range: 192.0.2.0/24, exclude: [192.0.2.1/24] } }
    verdict: rejected
    fires: excludesAll

  a pod must not get the gateway's address:
    config:
      spec.config:
        { type: macvlan, ipam: { type: whereabouts, ipRanges: [{ range: 192.0.2.0/24 }], gateway: 192.0.2.1 } }
    fires: ipRanges.gatewayInRange

  the gateway may lie before the first address:
    config:
      spec.config: { type: macvlan, ipam: { type: whereabouts, range: 192.0.2.10-192.0.2.20/24, gateway: 192.0.2.1 } }
    fires: []
