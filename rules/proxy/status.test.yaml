base:
  spec.httpProxy: http://proxy.example.com

facts:
  networkStatus: { clusterNetwork: [{ cidr: 10.128.0.0/14 }], serviceNetwork: [172.30.0.0/16] }
  proxyInputs: { proxiesInternalAPI: false }

cases:
  inputs that are missing:
    facts: { networkStatus: {} }
    verdict: rejected
    fires: [installConfig, pools, internalAPI]

  a star needs none of them:
    config: { spec.noProxy: '*' }
    supplied: { proxyStatus: { httpProxy: 'http://proxy.example.com', noProxy: '*' } }

  nor does an empty spec:
    config: { spec.httpProxy: null }
    supplied: { proxyStatus: {} }

  the user's items are trimmed, and said once:
    config: { spec.noProxy: ' example.com ,localhost' }
    facts:
      proxyInputs:
        proxiesInternalAPI: false
        networking: {}
        infrastructure:
          apiServerInternalURI: 'https://api-int:6443'
    supplied:
      proxyStatus.noProxy: .cluster.local,.svc,10.128.0.0/14,127.0.0.1,172.30.0.0/16,api-int,example.com,localhost

  machine networks count, unless they are everything:
    facts:
      proxyInputs:
        proxiesInternalAPI: false
        networking: { machineCIDR: 10.0.0.0/16, machineNetwork: [cidr: 0.0.0.0/0, cidr: '::/0', cidr: 'fd00::/64'] }
        infrastructure:
          apiServerInternalURI: 'https://api-int:6443'
    supplied:
      proxyStatus.noProxy: .cluster.local,.svc,10.0.0.0/16,10.128.0.0/14,127.0.0.1,172.30.0.0/16,api-int,fd00::/64,localhost

  the internal API by its IPv6 address:
    facts:
      proxyInputs:
        proxiesInternalAPI: false
        networking: {}
        infrastructure:
          apiServerInternalURI: 'https://[fd00::5]:6443'
    supplied:
      proxyStatus.noProxy: .cluster.local,.svc,10.128.0.0/14,127.0.0.1,172.30.0.0/16,fd00::5,localhost

  the internal API through the proxy:
    facts:
      proxyInputs:
        proxiesInternalAPI: true
        networking: {}
        infrastructure:
          apiServerInternalURI: 'https://api-int:6443'
    supplied:
      proxyStatus.noProxy: .cluster.local,.svc,10.128.0.0/14,127.0.0.1,172.30.0.0/16,localhost

  AWS in its first region:
    facts:
      proxyInputs:
        proxiesInternalAPI: false
        networking: {}
        infrastructure:
          apiServerInternalURI: 'https://api-int:6443'
          platformStatus: { type: AWS, aws: { region: us-east-1 } }
    supplied:
      proxyStatus.noProxy: .cluster.local,.ec2.internal,.svc,10.128.0.0/14,127.0.0.1,169.254.169.254,172.30.0.0/16,api-int,localhost

  AWS elsewhere:
    facts:
      proxyInputs:
        proxiesInternalAPI: false
        networking: {}
        infrastructure:
          apiServerInternalURI: 'https://api-int:6443'
          platformStatus: { type: AWS, aws: { region: us-west-2 } }
    supplied:
      proxyStatus.noProxy: .cluster.local,.svc,.us-west-2.compute.internal,10.128.0.0/14,127.0.0.1,169.254.169.254,172.30.0.0/16,api-int,localhost

  GCP:
    facts:
      proxyInputs:
        proxiesInternalAPI: false
        networking: {}
        infrastructure:
          apiServerInternalURI: 'https://api-int:6443'
          platformStatus: { type: GCP }
    supplied:
      proxyStatus.noProxy: .cluster.local,.svc,10.128.0.0/14,127.0.0.1,169.254.169.254,172.30.0.0/16,api-int,localhost,metadata,metadata.google.internal,metadata.google.internal.

  public Azure:
    facts:
      proxyInputs:
        proxiesInternalAPI: false
        networking: {}
        infrastructure:
          apiServerInternalURI: 'https://api-int:6443'
          platformStatus: { type: Azure, azure: { cloudName: AzurePublicCloud } }
    supplied:
      proxyStatus.noProxy: .cluster.local,.svc,10.128.0.0/14,127.0.0.1,169.254.169.254,172.30.0.0/16,api-int,localhost

  Azure Stack:
    facts:
      proxyInputs:
        proxiesInternalAPI: false
        networking: {}
        infrastructure:
          apiServerInternalURI: 'https://api-int:6443'
          platformStatus: { type: Azure, azure: { cloudName: AzureStackCloud, armEndpoint: 'https://arm.example' } }
    supplied:
      proxyStatus.noProxy: .cluster.local,.svc,10.128.0.0/14,127.0.0.1,168.63.129.16,169.254.169.254,172.30.0.0/16,api-int,https://arm.example,localhost
