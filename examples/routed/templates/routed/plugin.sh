#!/bin/sh
# The CNI plugin, which runs on the host: the reference plugin ptp, with three additions.
set -eu
config=$(cat)

# The CNI configuration outlives a reboot, and the routes to other nodes do not.
if [ "$CNI_COMMAND" = ADD ] && [ ! -e /run/routed/ready ]; then
  echo '{"cniVersion": "1.0.0", "code": 11, "msg": "the routed agent has not set up this node yet"}'
  exit 1
fi

[ "$CNI_COMMAND" = ADD ] || { printf '%s' "$config" | "${0%/*}/ptp"; exit; }
result=$(printf '%s' "$config" | "${0%/*}/ptp") || { printf '%s' "$result"; exit 1; }

# The node's end of the link would answer no IPv6 for a second, while it looks for duplicates of its addresses.
link=$(printf '%s' "$result" | grep -o 'veth[0-9a-f]*')
ip -6 -oneline address show dev "$link" tentative | while read -r _ _ _ address _; do
  ip address delete "$address" dev "$link"
  ip address add "$address" dev "$link" nodad
done
printf '%s' "$result"

# During an MTU migration a pod receives large packets, and its routes make it send small ones.
mtu=$(printf '%s' "$config" | sed -n 's/.*"routeMTU": *\([0-9]*\).*/\1/p')
[ -n "$mtu" ] || exit 0
in_pod() { nsenter --net="$CNI_NETNS" ip "$@"; }
for family in -4 -6; do
  in_pod "$family" route show dev "$CNI_IFNAME" | while read -r destination via gateway _; do
    if [ "$via" = via ]; then in_pod "$family" route change "$destination" via "$gateway" dev "$CNI_IFNAME" mtu "$mtu" >&2; fi
  done
done
