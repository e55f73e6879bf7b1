base:
  spec.template.spec.containers:
    - name: cilium-agent
      env: [{ name: KUBERNETES_SERVICE_HOST, value: 192.0.2.10 }, { name: KUBERNETES_SERVICE_PORT, value: '6443' }]

cases:
  an address outside the cluster works without kube-proxy:
    applied: {}
    others:
      CiliumConfig: { cilium-config: { ipam: kubernetes, kube-proxy-replacement: 'true' } }
      KubeadmConfig:
        {
          kubeadm-config:
            { ClusterConfiguration: { networking: { podSubnet: 10.244.0.0/16 }, proxy: { disabled: true } } },
        }
    fires: []

  without kube-proxy, the agent needs one:
    config: { 'spec.template.spec.containers[0].env': null }
    others:
      CiliumConfig: { cilium-config: { ipam: kubernetes, kube-proxy-replacement: 'true' } }
      KubeadmConfig:
        {
          kubeadm-config:
            { ClusterConfiguration: { networking: { podSubnet: 10.244.0.0/16 }, proxy: { disabled: true } } },
        }
    fires: missing

  an address that Cilium itself serves does not:
    others:
      CiliumConfig: { cilium-config: { ipam: kubernetes, kube-proxy-replacement: 'true' } }
      CiliumLoadBalancerPool: { lan: { blocks: [{ cidr: 192.0.2.0/28 }] } }
    fires: throughService

  the node that has the address must stay:
    applied: {}
    othersBefore: { KubeNode: { alder: { status: { addresses: [{ type: InternalIP, address: 192.0.2.10 }] } } } }
    others: {}
    fires: { nodeGone: alder }

  another address is disruptive:
    applied: {}
    config: { 'spec.template.spec.containers[0].env[0].value': 192.0.2.11 }
    fires: hostChange

  so is another port:
    applied: {}
    config: { 'spec.template.spec.containers[0].env[1].value': '7445' }
    fires: portChange
