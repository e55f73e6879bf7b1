#!/bin/sh
# A CNI plugin, which runs on the host. What a pod forwards from the new interface keeps the pod's present default route.
# It goes before egress-router, which replaces that route, and would send the answers for other nodes' pods out of the cluster.
# That plugin cannot turn on forwarding for IPv6, so only IPv4 matters.
set -eu
cat >/dev/null
case $CNI_COMMAND in
  VERSION) echo '{"cniVersion": "0.4.0", "supportedVersions": ["0.4.0"]}' ;;
  ADD)
    in_pod() { nsenter --net="$CNI_NETNS" ip -4 "$@"; }
    route=$(in_pod route show default)
    echo "$route" | sed -n '1s/^default/route add table 100 default/p' | in_pod -batch -
    in_pod rule add priority 100 iif "$CNI_IFNAME" lookup main suppress_prefixlength 0
    in_pod rule add priority 101 iif "$CNI_IFNAME" lookup 100
    echo '{"cniVersion": "0.4.0"}'
    ;;
esac
