- --tls-min-version=${{ addons.tls.minVersion }}
- $if: count(addons.tls.ciphers) > 0
  $then: --tls-cipher-suites=${{ join(addons.tls.ciphers, ",") }}
