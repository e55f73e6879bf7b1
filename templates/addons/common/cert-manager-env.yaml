# Env entries that make an addon's image issue and rotate the certificate of its own webhook.
- { name: RUN_CERT_MANAGER, value: '' }
- name: CA_ROTATE_INTERVAL
  value: ${{ spec.selfSignConfiguration.caRotateInterval }}
- name: CA_OVERLAP_INTERVAL
  value: ${{ spec.selfSignConfiguration.caOverlapInterval }}
- name: CERT_ROTATE_INTERVAL
  value: ${{ spec.selfSignConfiguration.certRotateInterval }}
- name: CERT_OVERLAP_INTERVAL
  value: ${{ spec.selfSignConfiguration.certOverlapInterval }}
# It copies these labels to the Secrets that it writes.
- $for: label in ["component", "part-of", "version", "managed-by"]
  $with:
    name: ${{ upper(join(split(label, "-"), "_")) }}
    path: metadata.labels['app.kubernetes.io/${{ label }}']
  $include: shared/field-env.yaml
