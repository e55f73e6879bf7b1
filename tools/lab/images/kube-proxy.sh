#!/bin/sh
# Runs the real kube-proxy with its conntrack settings replaced. By default it sets the size of the connection tracking table,
# which belongs to the whole machine, and exits when the kernel refuses.
set -eu
config=${1#--config=}
shift
{
  sed '/^conntrack:/,/^[^ ]/{/^conntrack:/d;/^ /d}' "$config"
  printf 'conntrack:\n  maxPerCore: 0\n'
} >/tmp/config.yaml
exec /usr/local/libexec/kube-proxy --config=/tmp/config.yaml "$@"
