base:
  '.["$patch"]': delete

cases:
  Flannel stays off:
    applied: {}
    fires: []

  turning it on is disruptive:
    applied: {}
    config: { '.["$patch"]': null }
    fires: cniChange
