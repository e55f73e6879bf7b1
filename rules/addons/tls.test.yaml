cases:
  a custom profile:
    config: { .type: Custom, .custom: { minTLSVersion: VersionTLS12, ciphers: [AES128-SHA, TLS_AES_128_GCM_SHA256] } }
    fires: []

  needs its version:
    config: { .type: Custom }
    verdict: rejected
    fires: custom

  and wins over the type:
    config: { .type: Old, .custom.minTLSVersion: VersionTLS13 }
    verdict: accepted
    fires: customWins

  a profile is chosen by its type:
    config: { .old: {} }
    verdict: accepted
    fires: untyped

  an unknown cipher suite:
    config: { .custom: { minTLSVersion: VersionTLS12, ciphers: [RC4-MD5] } }
    verdict: accepted
    fires: { unknownCiphers: RC4-MD5 }
