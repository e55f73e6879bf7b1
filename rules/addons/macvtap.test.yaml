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

  not the name of a ConfigMap:
    config: { .devicePluginConfig: My Config }
    verdict: rejected
    fires: configName
