#!/bin/bash
# Prepares the host, and runs ovnkube with the given flags and those that only the host can decide.
set -euo pipefail

# Renamed into place, because the runtime may be running the old plugin.
install -m 0755 /usr/libexec/cni/ovn-k8s-cni-overlay /cni-bin-dir/.ovn-k8s-cni-overlay.new
mv -f /cni-bin-dir/.ovn-k8s-cni-overlay.new /cni-bin-dir/ovn-k8s-cni-overlay

# One transaction, so that no packet meets an empty table.
{
  echo "add table inet ovn_notrack"
  echo "flush table inet ovn_notrack"
  for hook in prerouting output; do
    echo "add chain inet ovn_notrack $hook { type filter hook $hook priority raw; }"
    echo "add rule inet ovn_notrack $hook udp dport { $UNTRACKED_PORTS } notrack"
  done
} | nft -f -

for switch in /proc/sys/net/ipv4/ip_forward /proc/sys/net/ipv6/conf/all/forwarding; do
  if [[ -e $switch ]]; then echo "$IP_FORWARDING" >"$switch"; fi
done

flags=(--loglevel="$OVN_KUBE_LOG_LEVEL")

# With no interface named, ovnkube moves the default route's into a bridge of its own.
if [[ -d /sys/class/net/br-ex ]]; then : "${GATEWAY_INTERFACE:=br-ex}"; fi
if [[ -n ${GATEWAY_INTERFACE:-} ]]; then flags+=(--gateway-interface="$GATEWAY_INTERFACE"); fi
if [[ -d /sys/class/net/br-ex1 ]]; then flags+=(--exgw-interface=br-ex1); fi
if [[ -n ${OVN_ENCAP_IP:-} ]]; then flags+=(--encap-ip="${OVN_ENCAP_IP// /}"); fi

# Releases after 1.3 take the zone from the node's name, and refuse the flag.
if [[ $(/usr/bin/ovnkube --help 2>&1) == *--zone* ]]; then flags+=(--zone="$K8S_NODE"); fi

exec /usr/bin/ovnkube "${flags[@]}" "$@"
