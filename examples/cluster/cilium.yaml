apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: { name: cilium, namespace: kube-system }
spec: { url: 'https://helm.cilium.io' }
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: { name: cilium, namespace: kube-system }
spec:
  chart:
    spec: { chart: cilium, version: 1.19.6, sourceRef: { kind: HelmRepository, name: cilium } }
  values:
    ipam:
      mode: cluster-pool
      operator: { clusterPoolIPv4PodCIDRList: [10.40.0.0/16] }
