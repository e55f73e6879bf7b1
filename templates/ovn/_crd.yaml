$with: { group: k8s.ovn.org, version: v1 }
$include: shared/crd.yaml
