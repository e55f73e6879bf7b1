$with: { name: '${{ namespace }}' }
$include: shared/namespace.yaml
---
$include: shared/default-deny.yaml
---
$include: shared/network-attachment-crd.yaml
