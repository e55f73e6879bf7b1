base:
  data.ipam: kubernetes

cases:
  a feature with CRDs of its own needs the operator first:
    applied: {}
    config: { data.enable-envoy-config: true }
    fires: { operatorFirst: enable-envoy-config }

  a new cluster starts the operator anyway:
    config: { data.enable-envoy-config: true }
    fires: []

  so does a chart that restarts it with each change:
    applied: {}
    config: { data.enable-bgp-control-plane: true }
    others:
      KubeDeployment:
        kube-system/cilium-operator:
          spec: { template: { metadata: { annotations: { cilium.io/cilium-configmap-checksum: 1f3a } } } }
    fires: []
