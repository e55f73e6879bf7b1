$for: kind in ["ClusterNetwork", "HostSubnet", "NetNamespace"]
$with: { group: network.openshift.io, version: v1, plural: '${{ lower(kind) }}s', scope: Cluster, status: false }
$include: shared/crd.yaml
---
$with:
  group: network.openshift.io
  version: v1
  kind: EgressNetworkPolicy
  plural: egressnetworkpolicies
  scope: Namespaced
  status: false
$include: shared/crd.yaml
---
# The configuration that both workloads read. Its two older fields repeat the first pool.
$with: { pool: '${{ first(subnets) }}', services: '${{ first(spec.serviceNetwork) }}' }
$if: has(pool) and has(services)
apiVersion: network.openshift.io/v1
kind: ClusterNetwork
metadata:
  name: default
pluginName: redhat/openshift-ovs-${{ lower(.mode) }}
clusterNetworks: ${{ subnets }}
network: ${{ pool.CIDR }}
hostsubnetlength: ${{ pool.hostSubnetLength }}
serviceNetwork: ${{ network(services) }}
vxlanPort: ${{ .vxlanPort }}
mtu: ${{ sdn.mtu }}
---
$for: name in globalNamespaces + joinedNamespaces
$if: .mode == "Multitenant"
apiVersion: network.openshift.io/v1
kind: NetNamespace
metadata:
  name: ${{ name }}
netname: ${{ name }}
netid: ${{ if name in globalNamespaces then 0 else 1 }}
