base:
  .containers: [{ name: kube-proxy, image: 'registry.example/kube-proxy:v1.30.4-minimal-eksbuild.2' }]

cases:
  three minor versions behind is supported:
    others:
      KubeadmConfig: { kubeadm-config: { ClusterConfiguration: { kubernetesVersion: v1.33.1 } } }
      KubeNode: { heron: { status: { nodeInfo: { kubeletVersion: v1.33.1 } } } }
    fires: []

  four is not:
    others:
      KubeadmConfig: { kubeadm-config: { ClusterConfiguration: { kubernetesVersion: v1.34.0 } } }
      KubeNode: { heron: { status: { nodeInfo: { kubeletVersion: v1.34.0 } } } }
    fires: { apiServer: 1.34.0, kubelets: heron }

  it is never newer than the API server:
    others: { KubeadmConfig: { kubeadm-config: { ClusterConfiguration: { kubernetesVersion: v1.29.9 } } } }
    fires: apiServer
