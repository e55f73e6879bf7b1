extends: base.yaml

cases:
  the empty objects that upstream writes say nothing:
    config: { spec.observedConfig: {}, spec.unsupportedConfigOverrides: {} }
    fires: []

  nothing is ignored in silence:
    config:
      spec.observedConfig: { a: 1 }
      spec.unsupportedConfigOverrides: { a: 1 }
      spec.migration.mode: Live
    verdict: accepted
    fires: [observedConfig, overrides, migrationMode]

  Open vSwitch always comes from the host:
    config: { spec.defaultNetwork: { type: OpenShiftSDN, openshiftSDNConfig: { useExternalOpenvswitch: false } } }
    verdict: accepted
    fires: [externalOpenvswitch, provider.sdnRetired]

  providers are not migrated:
    applied: {}
    config: { spec.migration: { networkType: OpenShiftSDN, features: { egressIP: true } } }
    verdict: rejected
    fires: [providerMigration, featureMigration]
