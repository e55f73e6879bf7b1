# With: path.
httpGet:
  path: ${{ path }}
  port: healthz
  host:
    $if: 'not (healthz.host in ["0.0.0.0", "::"])'
    $then: ${{ healthz.host }}
