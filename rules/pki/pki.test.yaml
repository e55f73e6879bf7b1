cases:
  a host name:
    config: { spec.targetCert.commonName: ovn }
    verdict: accepted

  an IPv6 address:
    config: { spec.targetCert.commonName: '::1' }
    verdict: accepted

  a name that would add to the subject:
    config: { spec.targetCert.commonName: 'a, O=b' }
    verdict: rejected
    fires: commonName
