extends: ../base.yaml
base:
  spec.migration.mtu: { network: { from: 1400, to: 1300 }, machine: { to: 1500 } }

cases:
  a third party must move its own MTU:
    config: { spec.defaultNetwork.type: Calico }
    verdict: accepted
    fires: thirdParty

  a migration needs its target:
    config: { .network.to: null }
    verdict: rejected
    fires: schema.required
