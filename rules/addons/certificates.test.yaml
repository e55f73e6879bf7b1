base:
  .: { caRotateInterval: 168h, caOverlapInterval: 24h, certRotateInterval: 24h, certOverlapInterval: 8h }

cases:
  the defaults:
    config: { .: null }
    fires: []
    expressed:
      .: { caRotateInterval: 48h, caOverlapInterval: 24h, certRotateInterval: 24h, certOverlapInterval: 12h }

  intervals change freely:
    applied: { .: null }
    fires: []

  all four or none:
    config: { .caOverlapInterval: null }
    verdict: rejected
    fires: allOrNone

  none is zero:
    config: { .caRotateInterval: 0s }
    verdict: rejected
    fires: positive

  nothing outlasts the CA:
    config: { .caRotateInterval: 12h }
    verdict: rejected
    fires: [caOverlap, certWithinCa]

  no overlap outlasts its certificate:
    config: { .certOverlapInterval: 25h }
    verdict: rejected
    fires: certOverlap
