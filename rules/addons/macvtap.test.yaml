base:
  spec.macvtap: {}

cases:
  the default ConfigMap:
    fires: []
    expressed: { .devicePluginConfig: macvtap-deviceplugin-config }

  not on OpenShift:
    facts: { openshift: true }
    verdict: rejected
    fires: notOnOpenShift
