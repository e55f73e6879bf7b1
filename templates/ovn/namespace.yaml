$with: { name: '${{ namespace }}' }
$include: shared/namespace.yaml
---
$include: shared/default-deny.yaml
---
$include: shared/host-network.yaml
---
$include: shared/flow-schema.yaml
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: ovnkube-config
  namespace: ${{ namespace }}
data:
  ovnkube.conf: ${{ ovn.configFile.text }}
---
# The signer's CA issues the nodes' IPsec certificates.
$for: 'pki in [{name: "ovn", subject: "ovn"}, {name: "signer", subject: "ovn-kubernetes-signer"}]'
apiVersion: network.operator.openshift.io/v1
kind: OperatorPKI
metadata:
  name: ${{ pki.name }}
  namespace: ${{ namespace }}
spec:
  targetCert:
    commonName: ${{ pki.subject }}
