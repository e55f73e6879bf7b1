# The plugin, its kinds and its credentials are always there, because a definition made by hand may use it.
$for: kind in ["IPPool", "OverlappingRangeIPReservation", "NodeSlicePool"]
$with:
  group: whereabouts.cni.cncf.io
  version: v1alpha1
  plural: ${{ lower(kind) }}s
  scope: Namespaced
  status: false
$include: shared/crd.yaml
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: whereabouts-flatfile-config
  namespace: ${{ namespace }}
data:
  whereabouts.conf: |
    ${{ toJSON({
      datastore: "kubernetes",
      kubernetes: {kubeconfig: "{operands.cniConfigDir}/whereabouts.d/whereabouts.kubeconfig"},
      configuration_path: "{operands.cniConfigDir}/whereabouts.d",
      reconciler_cron_expression: "30 4 * * *",
    }) }}
  # The two file names are relative to the kubeconfig, beside which share-credentials.sh keeps them.
  whereabouts.kubeconfig: |
    ${{ toJSON({
      apiVersion: "v1",
      kind: "Config",
      clusters: [{name: "local", cluster: {server: "https://{operands.endpoint(facts.apiServer.host, facts.apiServer.port)}", "certificate-authority": "ca.crt"}}],
      users: [{name: "whereabouts", user: {tokenFile: "token"}}],
      contexts: [{name: "whereabouts", context: {cluster: "local", user: "whereabouts", namespace: namespace}}],
      "current-context": "whereabouts",
    }) }}
