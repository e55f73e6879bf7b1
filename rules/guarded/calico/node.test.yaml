base:
  spec.template.spec.containers:
    - name: calico-node
      env:
        - { name: CALICO_IPV4POOL_CIDR, value: 192.168.0.0/16 }
        - { name: CALICO_IPV4POOL_IPIP, value: Always }
        - { name: CALICO_IPV4POOL_VXLAN, value: Never }
        - { name: IP_AUTODETECTION_METHOD, value: first-found }

cases:
  an upgrade is left alone:
    applied: {}
    config: { 'spec.template.spec.containers[0].image': 'calico/node:v3.30.1' }
    fires: []

  the first pool lies in the pod subnet:
    others:
      { KubeadmConfig: { kubeadm-config: { ClusterConfiguration: { networking: { podSubnet: 10.244.0.0/16 } } } } }
    fires: ipv4.outsidePodSubnet

  it is a range:
    config: { 'spec.template.spec.containers[0].env[0].value': 192.168.0.0 }
    verdict: rejected
    fires: ipv4.range

  it has one encapsulation, of a known mode:
    config: { 'spec.template.spec.containers[0].env[2].value': 'true' }
    verdict: rejected
    fires: [modes, oneEncapsulation]

  later edits do not reach the pool:
    applied: {}
    config:
      {
        'spec.template.spec.containers[0].env[0].value': 10.48.0.0/16,
        'spec.template.spec.containers[0].env[1].value': CrossSubnet,
      }
    fires: [ipv4.ignored, encapsulationIgnored]

  the variable may follow a pool that was migrated:
    applied: {}
    config: { 'spec.template.spec.containers[0].env[0].value': 10.48.0.0/16 }
    others: { CalicoIPPool: { pods: { cidr: 10.48.0.0/16, ipipMode: Always } } }
    fires: []

  detecting addresses in another way is disruptive:
    applied: {}
    config: { 'spec.template.spec.containers[0].env[3].value': interface=eth0 }
    fires: detectionChange
