$if: certManager
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: kubevirt-ipam-controller-selfsigned-issuer
  namespace: ${{ facts.operandNamespace }}
spec:
  selfSigned: {}
---
$if: certManager
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: kubevirt-ipam-controller-serving-cert
  namespace: ${{ facts.operandNamespace }}
spec:
  secretName: ${{ secret }}
  dnsNames:
    - ${{ service }}.${{ facts.operandNamespace }}.svc
  issuerRef: { kind: Issuer, name: kubevirt-ipam-controller-selfsigned-issuer }
---
# The manager cannot start without some certificate, and it must run to release the claims of deleted machines.
$if: not trusted
apiVersion: network.operator.openshift.io/v1
kind: OperatorPKI
metadata:
  name: kubevirt-ipam-controller
  namespace: ${{ facts.operandNamespace }}
spec:
  targetCert:
    commonName: ${{ service }}
