cases:
  no addons at all:
    applied: {}
    fires: []
    expressed: { spec.imagePullPolicy: IfNotPresent }

  the pull policy is frozen:
    applied: {}
    config: { spec.imagePullPolicy: Always }
    verdict: rejected
    fires: imagePullPolicy
