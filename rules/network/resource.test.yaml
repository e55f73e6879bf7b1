extends: base.yaml

cases:
  the defaults:
    fires: []
    expressed:
      spec.managementState: Managed
      spec.logLevel: Normal
      spec.operatorLogLevel: Normal
      spec.disableNetworkDiagnostics: false
    supplied: { operatorLog: null, network.disableMultiNetwork: false }

  log levels change freely:
    applied: {}
    config: { spec.logLevel: Trace, spec.operatorLogLevel: Debug }
    fires: []
    supplied: { operatorLog: debug }

  the network is never removed:
    config: { spec.managementState: Removed }
    verdict: accepted
    fires: managementState
