base:
  spec.httpProxy: http://me:secret@proxy.example.com:3128

cases:
  nothing at all:
    config: { spec.httpProxy: null }
    verdict: accepted

  everything:
    config:
      spec.httpsProxy: https://[2001:db8::1]/
      spec.noProxy: '.example.com, example.org.,192.0.2.1,2001:db8::/32'
      spec.trustedCA.name: site-cas
    verdict: accepted

  noProxy alone:
    config: { spec.httpProxy: null, spec.noProxy: example.com }
    verdict: rejected
    fires: someProxy

  https for httpProxy:
    config: { spec.httpProxy: 'https://proxy.example.com' }
    verdict: rejected
    fires: httpProxy

  no scheme:
    config: { spec.httpsProxy: 'proxy.example.com:3128' }
    verdict: rejected
    fires: httpsProxy

  a port out of range:
    config: { spec.httpProxy: 'http://proxy.example.com:65536' }
    verdict: rejected
    fires: httpProxy

  a password of digits is no port:
    config: { spec.httpProxy: 'http://me:99999@proxy.example.com' }
    verdict: accepted

  a password with a slash that is not encoded:
    config: { spec.httpProxy: 'http://me:123/secret@proxy.example.com' }
    verdict: rejected
    fires: httpProxy

  wildcards, ports, capitals and empty items:
    config: { spec.noProxy: '*.a,b:80,C,,d,*' }
    verdict: rejected
    fires: { noProxy: 'item 1 ("*.a"), item 2 ("b:80"), item 3 ("C"), item 4 (""), item 6 ("*")' }

  a trustedCA that is no name:
    config: { spec.trustedCA.name: ../other }
    verdict: rejected
    fires: trustedCA
