# One hook of a webhook configuration. With: service, path. Whoever issues the certificate writes the caBundle.
admissionReviewVersions: [v1]
clientConfig:
  service:
    name: ${{ service }}
    namespace: ${{ facts.operandNamespace }}
    path: ${{ path }}
