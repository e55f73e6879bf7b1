cases:
  EKS's config has the same rules:
    applied: { .mode: iptables }
    config: { .mode: ipvs }
    fires: modeChange
