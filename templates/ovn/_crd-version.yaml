$with: { version: v1 }
$include: shared/crd-version.yaml
