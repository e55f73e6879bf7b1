extends: ../base.yaml
base:
  spec.additionalNetworks:
    - { name: storage, type: Raw, rawCNIConfig: '{"type": "bridge"}' }
    - { name: lab, type: SimpleMacvlan }

cases:
  networks can be added:
    applied: { spec.additionalNetworks: null }
    fires: []
    expressed:
      spec.additionalNetworks[0].namespace: default
      spec.additionalNetworks[0].simpleMacvlanConfig: null
      spec.additionalNetworks[1].simpleMacvlanConfig: { mode: Bridge, ipamConfig: { type: DHCP } }

  names must suit Kubernetes:
    config:
      spec.additionalNetworks[0].name: Storage
      spec.additionalNetworks[1].namespace: a.b
    verdict: rejected
    fires: [name, namespace]

  a raw config is a JSON object:
    config:
      spec.additionalNetworks[0].rawCNIConfig: '{"type": "bridge",}'
    verdict: rejected
    fires: rawConfig

  a raw network needs one:
    config:
      spec.additionalNetworks[0].rawCNIConfig: null
    verdict: rejected
    fires: { rawConfig: it is missing }

  the other type's config has no effect:
    config:
      spec.additionalNetworks[0].simpleMacvlanConfig: {}
      spec.additionalNetworks[1].rawCNIConfig: '{}'
    verdict: accepted
    fires: [idleRawConfig, idleMacvlanConfig]

  a macvlan MTU has a limit:
    config:
      spec.additionalNetworks[1].simpleMacvlanConfig.mtu: 65537
    verdict: rejected
    fires: macvlanMtu

  static addresses need static IPAM:
    config:
      spec.additionalNetworks[1].simpleMacvlanConfig.ipamConfig.staticIPAMConfig.addresses: [{ address: 192.0.2.7/24 }]
    verdict: accepted
    fires: idleStaticConfig

  a list replaces a list, and an edit reaches only new pods:
    applied: { spec.additionalNetworks: [{ name: old, type: SimpleMacvlan }, { name: kept, type: SimpleMacvlan }] }
    config: { spec.additionalNetworks: [{ name: kept, type: SimpleMacvlan, simpleMacvlanConfig: { master: eth1 } }] }
    fires: { dropped: default/old, edited: kept }

  adding a network leaves the others alone:
    applied: { spec.additionalNetworks: [{ name: kept, type: SimpleMacvlan, simpleMacvlanConfig: { mtu: 1400 } }] }
    config:
      spec.additionalNetworks:
        - { name: new, type: SimpleMacvlan }
        - { name: kept, type: SimpleMacvlan, simpleMacvlanConfig: { mtu: 1400 } }
    fires: []
