extends: ../base.yaml

cases:
  OVN needs no kube-proxy:
    fires: []
    expressed: { spec.deployKubeProxy: false, spec.kubeProxyConfig: null }

  a third party gets one:
    config: { spec.defaultNetwork.type: Calico }
    fires: []
    expressed: { spec.deployKubeProxy: true, .bindAddress: 0.0.0.0, .iptablesSyncPeriod: 30s }

  it listens in the pods' family:
    config:
      spec.defaultNetwork.type: Calico
      spec.clusterNetwork: [{ cidr: 'fd01::/48' }]
      spec.serviceNetwork: ['fd02::/112']
    expressed: { .bindAddress: '::' }

  beside OVN it is wasted:
    config: { spec.deployKubeProxy: true }
    verdict: accepted
    fires: besideOvn

  OVN takes none of its options:
    config: { .iptablesSyncPeriod: 1m }
    verdict: rejected
    fires: notWithOvn

  options of a proxy that does not run:
    config: { spec.defaultNetwork.type: Calico, spec.deployKubeProxy: false, .iptablesSyncPeriod: 1m }
    verdict: accepted
    fires: idleOptions

  it must sync:
    config: { spec.defaultNetwork.type: Calico, .iptablesSyncPeriod: 0s }
    verdict: rejected
    fires: syncPeriod

  another mode leaves the old one's rules behind:
    applied: { spec.defaultNetwork.type: Other }
    config: { spec.defaultNetwork.type: Other, .proxyArguments: { proxy-mode: [ipvs] } }
    fires: { modeChange: from iptables to ipvs }

  removing kube-proxy may leave nothing to implement Services:
    applied: { spec.defaultNetwork.type: Other }
    config: { spec.defaultNetwork.type: Other, spec.deployKubeProxy: false }
    fires: proxyEnds
