#!/bin/bash
# The service CA needs the pod network, so the certificate arrives after this pod has started.
set -euo pipefail
trap 'exit 0' TERM

certs=/etc/pki/tls/metrics-cert
[[ -s $certs/tls.crt ]] || echo "waiting for the service CA to issue the metrics certificate"
until [[ -s $certs/tls.crt && -s $certs/tls.key ]]; do sleep 5; done

exec /usr/bin/kube-rbac-proxy --tls-cert-file="$certs/tls.crt" --tls-private-key-file="$certs/tls.key" "$@"
