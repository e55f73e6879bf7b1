# The sidecar's certificate. With: secret.
$if: facts.openshift
name: metrics-cert
secret:
  secretName: ${{ secret }}
  optional: true
