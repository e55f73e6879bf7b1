cases:
  the deprecated keys stand for the present ones:
    config:
      .type: ovnkubernetes
      .serviceCIDR: 172.22.0.0/16
      .machineCIDR: 192.0.2.0/24
      .clusterNetworks: [{ cidr: 10.48.0.0/14, hostSubnetLength: 9 }]
    fires: []
    expressed:
      .networkType: OVNKubernetes
      .serviceNetwork: [172.22.0.0/16]
      .clusterNetwork: [{ cidr: 10.48.0.0/14, hostPrefix: 23 }]
    supplied: { machineNetwork: [192.0.2.0/24] }

  the newer key wins:
    config: { .serviceCIDR: 172.22.0.0/16, .serviceNetwork: [172.23.0.0/16] }
    fires: { ignored: serviceCIDR }
    expressed: { .serviceNetwork: [172.23.0.0/16] }
