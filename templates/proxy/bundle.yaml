apiVersion: v1
kind: ConfigMap
metadata:
  name: trusted-ca-bundle
  namespace: openshift-config-managed
  annotations:
    openshift.io/owning-component: Networking / cluster-network-operator
data:
  ca-bundle.crt: ${{ facts.trustedBundle }}
