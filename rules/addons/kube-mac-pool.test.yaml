base:
  .: { rangeStart: '02:10:00:00:00:00', rangeEnd: '02:10:00:ff:ff:ff' }

cases:
  an omitted range is drawn from the seed:
    config: { .: {} }
    facts: { seed: abc }
    fires: []
    expressed: { .rangeStart: '02:ba:78:00:00:00', .rangeEnd: '02:ba:78:ff:ff:ff' }

  and never drawn again:
    applied: {}
    config: { .: {} }
    fires: []
    expressed: { .rangeStart: '02:10:00:00:00:00', .rangeEnd: '02:10:00:ff:ff:ff' }

  it has two ends:
    config: { .rangeEnd: null }
    verdict: rejected
    fires: bothEnds

  in order:
    config: { .rangeEnd: '02:00:00:00:00:00' }
    verdict: rejected
    fires: order

  it cannot start at a multicast address:
    config: { .rangeStart: '01:00:00:00:00:00' }
    verdict: rejected
    fires: unicastStart

  it stops short of a multicast end:
    config: { .rangeEnd: '03:00:00:00:00:09' }
    verdict: accepted
    fires: multicastEnd
    expressed: { .rangeEnd: '02:ff:ff:ff:ff:ff' }

  it can grow:
    applied: {}
    config: { .rangeStart: '02:00:00:00:00:00', .rangeEnd: '02:ff:ff:ff:ff:ff' }
    fires: []

  it cannot shrink:
    applied: {}
    config: { .rangeStart: '02:10:00:00:00:01', .rangeEnd: '02:10:00:ff:ff:fe' }
    verdict: rejected
    fires: [keepsStart, keepsEnd]

  the addon can be removed:
    applied: {}
    config: { .: null }
    fires: addons.removal.kubeMacPool.removed
