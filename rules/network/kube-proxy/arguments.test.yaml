extends: ../base.yaml
base:
  spec.defaultNetwork.type: Calico

cases:
  each kind of value:
    config:
      .proxyArguments:
        bind-address: ['::']
        cluster-cidr: ['10.128.0.0/14,fd01::/48']
        conntrack-min: ['0']
        masquerade-all: ['true']
        ipvs-sync-period: [1m]
        nodeport-addresses: [primary]
        proxy-port-range: [1000+20]
        metrics-port: ['9101']
    fires: []

  only the last value counts:
    config: { .proxyArguments.proxy-mode: [userspace, ipvs] }
    fires: []

  a misspelt argument:
    config: { .proxyArguments.proxy-mod: [ipvs] }
    verdict: rejected
    fires: known

  a value that would stop kube-proxy:
    config: { .proxyArguments.ipvs-sync-period: ['30'] }
    verdict: rejected
    fires: { wellFormed: a duration }

  the health port is fixed:
    config: { .proxyArguments.healthz-port: ['1234'] }
    verdict: rejected
    fires: reserved
