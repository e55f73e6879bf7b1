base:
  data.ipam: kubernetes
  data.enable-ipv6: false

cases:
  enforcing on every pod is disruptive:
    applied: {}
    config: { data.enable-policy: always }
    fires: enforced

  it can be tried in audit mode:
    applied: {}
    config: { data.enable-policy: always, data.policy-audit-mode: true }
    fires: []

  leaving audit mode is disruptive:
    applied: { data.policy-audit-mode: true }
    fires: auditChange

  going back to the default drops nothing:
    applied: { data.enable-policy: always }
    fires: []

  turning policy off is reported:
    applied: {}
    config: { data.enable-policy: never }
    fires: unenforced

  a cluster without policy is left alone:
    applied: { data.enable-policy: never }
    config: { data.enable-policy: never }
    fires: []

  the host firewall can lock a node out:
    applied: {}
    config: { data.enable-host-firewall: true }
    fires: hostFirewallOn

  a host firewall that stays on is left alone:
    applied: { data.enable-host-firewall: true }
    config: { data.enable-host-firewall: true }
    fires: []

  identities do not move in one step:
    applied: { data.identity-allocation-mode: kvstore }
    config: { data.identity-allocation-mode: crd }
    fires: identityChange

  they move through the double-write modes:
    applied: { data.identity-allocation-mode: kvstore }
    config: { data.identity-allocation-mode: doublewrite-readkvstore }
    fires: []
