$with: { name: '${{ namespace }}' }
$include: shared/namespace.yaml
---
$include: shared/default-deny.yaml
---
$include: shared/host-network.yaml
---
$include: shared/flow-schema.yaml
