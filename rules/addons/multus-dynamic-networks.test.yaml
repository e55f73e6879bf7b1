base:
  spec.multus: {}
  spec.multusDynamicNetworks: {}

cases:
  CRI-O by default:
    fires: []
    expressed: { .hostCRISocketPath: /run/crio/crio.sock }

  no other host path is mounted:
    config: { .hostCRISocketPath: /etc }
    verdict: rejected
    fires: schema.type

  it needs Multus:
    config: { spec.multus: null }
    verdict: rejected
    fires: needsMultus

  not on OpenShift:
    facts: { openshift: true }
    verdict: rejected
    fires: notOnOpenShift
