# An empty namespace that stands for the hosts, so that network policies can select their traffic.
- apiVersion: v1
  kind: Namespace
  metadata:
    name: openshift-host-network
    labels:
      policy-group.network.openshift.io/host-network: ''
- apiVersion: v1
  kind: ResourceQuota
  metadata:
    name: host-network-namespace-quotas
    namespace: openshift-host-network
  spec:
    hard:
      pods: '0'
      count/daemonsets.apps: '0'
      count/deployments.apps: '0'
- $with: { namespace: openshift-host-network }
  $include: shared/default-deny.yaml
