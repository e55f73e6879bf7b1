cases:
  the default can be written out:
    applied: {}
    config: { spec.enabled: true }
    fires: []

  kube-proxy is on unless it is turned off:
    expressed: { spec.enabled: true }

  turning kube-proxy off is disruptive:
    applied: {}
    config: { spec.enabled: false }
    fires: { enabledChange: off }
