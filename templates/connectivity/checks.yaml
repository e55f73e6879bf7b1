$for: source in spec.checkSources
$do:
  $for: target in targets
  apiVersion: controlplane.operator.openshift.io/v1alpha1
  kind: PodNetworkConnectivityCheck
  metadata:
    name: network-check-source-${{ source.label }}-to-${{ target.name }}
    namespace: ${{ namespace }}
    labels:
      networking.openshift.io/managedBy: oc-connectivity-check-controller
    ownerReferences:
      - apiVersion: v1
        kind: Node
        name: ${{ source.node.name }}
        uid: ${{ source.node.uid }}
  spec:
    sourcePod: ${{ source.pod }}
    targetEndpoint: ${{ target.endpoint }}
