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

  the plugin may be appended to multus:
    config: { .cni: multus, '.["cni+"]': cilium }
    fires: []

  an appended plugin cannot change either:
    applied: { .cni: multus, '.["cni+"]': cilium }
    config: { .cni: multus, '.["cni+"]': calico }
    verdict: rejected
    fires: { appended.primary: from cilium to calico }
