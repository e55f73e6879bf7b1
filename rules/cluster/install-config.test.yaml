base:
  spec.networking: {}

cases:
  the installer's defaults:
    fires: []
    expressed:
      .networkType: OVNKubernetes
      .clusterNetwork: [{ cidr: 10.128.0.0/14, hostPrefix: 23 }]
      .serviceNetwork: [172.30.0.0/16]
    supplied: { platform: None }

  the platform is named by its key:
    config: { spec.platform: { vsphere: { password: unread } } }
    supplied: { platform: VSphere }

  an unknown platform is not taken for None:
    config: { spec.platform: { ovirt: {} } }
    supplied: { platform: ovirt }
