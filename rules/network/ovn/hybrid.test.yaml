extends: ../base.yaml
base:
  .hybridClusterNetwork: [{ cidr: 10.132.0.0/14 }]
  .hybridOverlayVXLANPort: 9898

cases:
  it can be added:
    applied: { .: null }
    fires: []

  it can stay:
    applied: {}
    fires: []

  it can be removed:
    applied: {}
    config: { .: null }
    fires: ovn.hybrid.removed

  it cannot be edited:
    applied: {}
    config: { .hybridClusterNetwork: [{ cidr: 10.136.0.0/14 }], .hybridOverlayVXLANPort: null }
    verdict: rejected
    fires: [hybridClusterNetwork, hybridOverlayVXLANPort]

  it has one pool:
    config: { .hybridClusterNetwork: [{ cidr: 10.132.0.0/14 }, { cidr: 10.136.0.0/14 }] }
    verdict: rejected
    fires: onePool

  which keeps clear of OVN's own subnets:
    config: { .hybridClusterNetwork: [{ cidr: 100.64.0.0/14 }] }
    verdict: rejected
    fires: { apart: 100.64.0.0/16 }

  its port is a port:
    config: { .hybridOverlayVXLANPort: 65536 }
    verdict: rejected
    fires: portRange

  its hostPrefix is not acted on:
    config: { .hybridClusterNetwork: [{ cidr: 10.132.0.0/14, hostPrefix: 23 }] }
    verdict: accepted
    fires: ovn.configFile.hybridHostPrefix

  on vSphere the usual port is warned of:
    config: { .: {} }
    facts: { platform: VSphere }
    fires: vspherePort

  on vSphere another port is fine:
    config: { .hybridOverlayVXLANPort: 9898 }
    facts: { platform: VSphere }
    fires: []
