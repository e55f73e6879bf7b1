base:
  spec.checkSources: [{ pod: source, label: a, node: { name: a, uid: '1' } }]

cases:
  no source:
    config: { spec.checkSources: [] }
    supplied: { diagnosticsCondition.reason: NoSources, checksPaused: false }

  no target pod:
    supplied: { diagnosticsCondition.reason: NoTargets }

  a source and a target:
    config:
      spec.services:
        openshift-network-diagnostics/network-check-target:
          endpoints: [{ label: a, address: 192.0.2.1, port: 8080 }]
    supplied: { diagnosticsCondition.reason: AsExpected }

  an upgrade that has not begun:
    config: { spec.clusterVersion: { desired: '2', latest: { version: '1', state: Completed } } }
    supplied: { checksPaused: true }

  an upgrade that is over:
    config: { spec.clusterVersion: { desired: '2', latest: { version: '2', state: Completed } } }
    supplied: { checksPaused: false }

  an unmanaged network:
    config: { spec.managementState: Unmanaged }
    supplied: { checksPaused: true }
