base:
  spec.lldp: {}

cases:
  the defaults:
    verdict: accepted
    expressed: { .interval: 30s, .description: Kubernetes node, .vlan: 1 }

  VLAN 4095 is reserved:
    config: { .vlan: 4095 }
    verdict: rejected
    fires: vlanRange

  an omitted VLAN is kept, with a warning:
    applied: { .vlan: 7 }
    verdict: accepted
    fires: { vlan: keeps its applied value 7 }
    expressed: { .vlan: 7 }

  the VLAN is frozen:
    applied: { .vlan: 7 }
    config: { .vlan: 8 }
    verdict: rejected
    fires: { vlan: cannot change }
