extends: ../base.yaml

cases:
  collectors can be added:
    applied: {}
    config: { .netFlow.collectors: ['192.0.2.7:2056'], .ipfix.collectors: ['192.0.2.8:4739'] }
    fires: []

  a collector needs a port:
    config: { .sFlow.collectors: [192.0.2.7] }
    verdict: rejected
    fires: sFlow.endpoint

  eleven are too many:
    config:
      .ipfix.collectors: [&one '192.0.2.7:4739', *one, *one, *one, *one, *one, *one, *one, *one, *one, *one]
    verdict: rejected
    fires: ipfix.few

  only OVN exports flows:
    config: { spec.defaultNetwork.type: OpenShiftSDN, .netFlow.collectors: ['192.0.2.7:2056'] }
    verdict: accepted
    fires: [ovnOnly, provider.sdnRetired]
