cases:
  Multus can be added:
    applied: {}
    config: { .cni: 'multus,canal' }
    fires: []

  Multus comes first:
    config: { .cni: 'cilium,multus' }
    verdict: rejected
    fires: plugins

  the plugin is frozen:
    applied: {}
    config: { .cni: cilium }
    verdict: rejected
    fires: { primary: from canal to cilium }

  the administrator can take it over:
    applied: { .cni: cilium }
    config: { .cni: none }
    verdict: accepted
    fires: pluginHandedOver
