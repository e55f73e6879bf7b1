#!/bin/bash
# Usage: keys FOLDER CA_BUNDLE
# Makes sure that this node has an IPsec certificate from the operator's signer, and tells Open vSwitch where it is.
set -euo pipefail
umask 077
folder=$1 bundle=$2
key=$folder/ipsec-privkey.pem certificate=$folder/ipsec-cert.pem

# Two DaemonSets may both be starting on this node.
mkdir -p "$folder"
exec 9>"$folder/.lock"
flock 9

# Peers know a node by its Open vSwitch ID, and not by its name.
id=$(ovs-vsctl --retry --timeout=60 get Open_vSwitch . external-ids:system-id)
id=${id//\"/}

still_good() {
  [[ -s $key && -s $certificate ]] &&
    openssl x509 -in "$certificate" -noout -checkend $((183 * 86400)) &&
    openssl verify -CAfile "$bundle" -verify_hostname "$id" "$certificate" &&
    [[ $(openssl pkey -in "$key" -pubout) == "$(openssl x509 -in "$certificate" -noout -pubkey)" ]]
}

renew() {
  local request name issued
  request=$(openssl req -new -newkey rsa:2048 -nodes -keyout "$key.new" \
    -subj "/C=US/O=ovnkubernetes/OU=kind/CN=$id" -addext "subjectAltName=DNS:$id" | base64 -w0)
  name=$(
    kubectl create -o name -f - <<YAML
apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata:
  generateName: ipsec-csr-${K8S_NODE%%.*}-
spec:
  signerName: network.openshift.io/signer
  usages: [ipsec tunnel]
  request: $request
YAML
  )

  SECONDS=0
  until issued=$(kubectl get "$name" -o 'jsonpath={.status.certificate}') && [[ -n $issued ]]; do
    if ((SECONDS > 60)); then
      echo "$name was not signed: $(kubectl get "$name" -o 'jsonpath={.status.conditions[*].message}')" >&2
      exit 1
    fi
    sleep 1
  done

  # The old pair is given up only now.
  base64 -d <<<"$issued" >"$certificate.new"
  mv -f "$key.new" "$key"
  mv -f "$certificate.new" "$certificate"
}

if ! still_good; then renew; fi
cp -f "$bundle" "$folder/ipsec-cacert.pem"

ovs-vsctl --retry --timeout=60 set Open_vSwitch . \
  other_config:private_key="$key" other_config:certificate="$certificate" other_config:ca_cert="$folder/ipsec-cacert.pem"
