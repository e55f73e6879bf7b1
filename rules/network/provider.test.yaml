extends: base.yaml

cases:
  the type is the same in any case:
    applied: {}
    config: { .type: ovnkubernetes }
    fires: []
    expressed: { .type: OVNKubernetes }

  the type is frozen:
    applied: { .type: OpenShiftSDN }
    verdict: rejected
    fires: [type, ovn.gateway.gatewayModeChange]

  a third party is left alone:
    config: { .type: Cilium }
    fires: []

  a near miss is pointed out:
    config: { .type: OVNKuberentes }
    verdict: accepted
    fires: { nearMiss: did you mean OVNKubernetes }

  another provider's options have no effect:
    config: { .type: Calico, .ovnKubernetesConfig.mtu: 1400, .openshiftSDNConfig.mtu: 1400 }
    verdict: accepted
    fires: [idleOvnConfig, idleSdnConfig]
