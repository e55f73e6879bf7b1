# With: path.
httpGet:
  path: ${{ path }}
  port: healthz
  host:
    $if: 'healthz.host not in ["0.0.0.0", "::"]'
    $then: ${{ healthz.host }}
