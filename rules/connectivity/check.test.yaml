base:
  spec.sourcePod: source

cases:
  a name and a port:
    config: { spec.targetEndpoint: 'example.com:443' }
    verdict: accepted

  IPv6 in brackets:
    config: { spec.targetEndpoint: '[fd00::1]:443' }
    verdict: accepted

  IPv6 without them:
    config: { spec.targetEndpoint: 'fd00::1:443' }
    verdict: rejected
    fires: endpoint

  port zero:
    config: { spec.targetEndpoint: 'example.com:0' }
    verdict: rejected
    fires: endpoint
