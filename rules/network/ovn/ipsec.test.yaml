extends: ../base.yaml

cases:
  it is off by default:
    expressed: { .ipsecConfig.mode: Disabled }

  an empty config turns it on, and takes its bytes from the MTU:
    config: { .ipsecConfig: {} }
    fires: []
    expressed: { .ipsecConfig.mode: Full, .mtu: 1354 }

  it goes on where there is room:
    applied: { .mtu: 1354 }
    config: { .ipsecConfig.mode: Full }
    fires: []

  and not where there is none:
    applied: { .mtu: 1355 }
    config: { .ipsecConfig.mode: Full }
    verdict: rejected
    fires: room

  nor while pods still have the old MTU:
    applied: { .mtu: 1400 }
    config:
      .ipsecConfig.mode: Full
      spec.migration.mtu: { network: { from: 1400, to: 1354 }, machine: { to: 1500 } }
    verdict: rejected
    fires: room

  turning it off keeps the MTU:
    applied: { .ipsecConfig.mode: Full, .mtu: 1354 }
    fires: ovn.ipsec.encryptionEnds
    expressed: { .mtu: 1354 }

  options of Full need Full:
    config: { .ipsecConfig: { mode: Disabled, full: { encapsulation: Always } } }
    verdict: rejected
    fires: fullOptions

  External needs OpenShift:
    config: { .ipsecConfig.mode: External }
    verdict: accepted
    fires: ovn.encryption.externalNeedsHosts

  on OpenShift, turning it on reboots the nodes:
    applied: {}
    config: { .ipsecConfig.mode: External }
    facts: &openshift { openshift: true, apis: [machineconfiguration.openshift.io/v1] }
    fires: rebootsNodes

  from Full to External, encryption ends and nothing reboots:
    applied: { .ipsecConfig.mode: Full }
    config: { .ipsecConfig.mode: External }
    facts: *openshift
    fires: encryptionEnds
