base:
  spec.httpProxy: http://proxy.example.com
  spec.httpsProxy: http://secure.example.com
  spec.readinessEndpoints: ['http://example.com', 'https://example.com']

cases:
  each scheme has its proxy:
    supplied:
      proxyProbes:
        [{ url: 'http://example.com', through: httpProxy }, { url: 'https://example.com', through: httpsProxy }]

  httpProxy serves for both:
    config: { spec.httpsProxy: null }
    supplied: { 'proxyProbes[1].through': httpProxy }

  httpsProxy does not:
    config: { spec.httpProxy: null }
    verdict: rejected
    fires: route

  without a proxy nothing is probed:
    config: { spec.httpProxy: null, spec.httpsProxy: null }
    supplied: { proxyProbes: null }

  an endpoint that is no URL:
    config: { spec.readinessEndpoints: [example.com] }
    verdict: rejected
    fires: endpoint
