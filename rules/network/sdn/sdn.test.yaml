extends: ../base.yaml
base:
  spec.defaultNetwork.type: OpenShiftSDN

cases:
  the defaults:
    applied: {}
    fires: provider.sdnRetired
    expressed: { .: { mode: NetworkPolicy, vxlanPort: 4789, mtu: 1450, enableUnidling: true } }

  no IPv6:
    config: { spec.clusterNetwork: [{ cidr: 'fd01::/48', hostPrefix: 64 }], spec.serviceNetwork: ['fd02::/112'] }
    verdict: rejected
    fires: [ipv4Only, provider.sdnRetired]

  the mode and the port are frozen:
    applied: {}
    config: { .mode: Multitenant, .vxlanPort: 4790 }
    verdict: rejected
    fires: [mode, vxlanPort, provider.sdnRetired]

  the port is a port:
    config: { .vxlanPort: 65536 }
    verdict: rejected
    fires: [portRange, provider.sdnRetired]

  unidling needs iptables:
    config: { spec.kubeProxyConfig.proxyArguments.proxy-mode: [ipvs] }
    verdict: rejected
    fires: [unidlingMode, provider.sdnRetired]

  it has its own proxy:
    config: { spec.deployKubeProxy: true }
    verdict: rejected
    fires: [ownProxy, provider.sdnRetired]

  which has no nftables:
    config: { .enableUnidling: false, spec.kubeProxyConfig.proxyArguments.proxy-mode: [nftables] }
    verdict: rejected
    fires: [deploy.olderProxy, provider.sdnRetired]

  turning unidling off leaves idle Services asleep:
    applied: {}
    config: { .enableUnidling: false }
    fires: [unidlingEnds, provider.sdnRetired]
