#!/bin/bash
# Sets up one node, and then keeps its routes to the other nodes. All settings are in the environment, so each pod
# holds a whole configuration. Nothing is undone on exit: traffic goes on while the pod is replaced.
set -euo pipefail
shopt -s inherit_errexit

device=routed0
protocol=77 # Marks the routes that are this agent's to remove.
account=/var/run/secrets/kubernetes.io/serviceaccount

# Prints "EVENT NAME FAMILY SUBNET ADDRESS TUNNEL_ADDRESS" for each pod subnet of each node. The query may ask for a watch.
subnets() {
  curl --silent --show-error --fail --no-buffer --max-time 90 --cacert "$account/ca.crt" \
    --header @<(echo "Authorization: Bearer $(<"$account/token")") "https://$API_SERVER/api/v1/nodes?$1" |
    jq --raw-output --unbuffered --arg families "$FAMILIES" '
      def family: if contains(":") then "6" else "4" end;
      def address($wanted): first(.status.addresses[]? | select(.type == "InternalIP").address | select(family == $wanted));
      (.type // "LISTED") as $event | (.object // .items[]) as $node
      | $node.spec.podCIDRs[]? | family as $family | select($families | contains($family))
      | [$event, $node.metadata.name, $family, ., ($node | address($family), address($families[:1]))]
      | select(length == 6) | join(" ")'
}

# Every node can work out the MAC address of another's tunnel device from its name.
mac_of() {
  local digest
  digest=$(sha256sum <<<"$1")
  echo "02:${digest:0:2}:${digest:2:2}:${digest:4:2}:${digest:6:2}:${digest:8:2}"
}

# The device exists in both modes, so that a node which sends directly still receives from one which tunnels.
set_up_tunnel() {
  local address=$1 uplink
  if ! ip -details link show "$device" 2>/dev/null | grep -q " local $address .*dstport $PORT "; then
    ip link delete "$device" 2>/dev/null || true
    ip link add "$device" address "$(mac_of "$NODE_NAME")" type vxlan id 1 local "$address" dstport "$PORT" nolearning
  fi
  ip link set "$device" mtu "$MTU" up
  # While nodes differ in mode, an answer comes back on another interface than the question left by.
  uplink=$(ip -json address show to "$address" | jq --raw-output 'first(.[].ifname // empty)')
  echo 2 | tee "/proc/sys/net/ipv4/conf/"{"$device","$uplink"}/rp_filter >/dev/null
}

# Pods keep their addresses among themselves, and use the node's for everything else.
set_up_masquerading() {
  local pool match
  {
    echo 'table inet routed; delete table inet routed; table inet routed'
    echo 'add chain inet routed postrouting { type nat hook postrouting priority srcnat + 1; }'
    for pool in $POD_POOLS; do
      [[ $pool == *:* ]] && match=ip6 || match=ip
      echo "insert rule inet routed postrouting $match daddr $pool return"
      echo "add rule inet routed postrouting $match saddr $pool masquerade"
    done
  } | nft --file -
}

# Takes this node's subnets. The file comes last, because with it the node turns Ready.
write_cni_config() {
  jq --null-input --argjson mtu "$MTU" --argjson routeMTU "$ROUTE_MTU" '{
    cniVersion: "1.0.0",
    name: "routed",
    plugins: [
      {
        type: "routed",
        mtu: $mtu,
        routeMTU: (if $routeMTU < $mtu then $routeMTU else null end),
        ipam: {
          type: "host-local",
          dataDir: "/run/routed/addresses",
          ranges: [$ARGS.positional[] | [{subnet: .}]],
          routes: [$ARGS.positional[] | {dst: (if contains(":") then "::/0" else "0.0.0.0/0" end)}]
        }
      },
      {type: "portmap", capabilities: {portMappings: true}}
    ]
  }' --args "$@" >/host/cni-config/.routed.new
  mv /host/cni-config/.routed.new /host/cni-config/10-routed.conflist
}

# Prints the `ip` commands that lead to another node's subnet. A route is replaced in one step, so no packet is lost.
route_to() {
  local family=$1 subnet=$2 address=$3 mac=$4 hop
  if [[ $MODE == Direct ]]; then
    echo "route replace $subnet via $address proto $protocol"
    return
  fi
  [[ $family == 4 ]] && hop=${subnet%/*} || hop=fe80::${mac:3:2}:${mac:6:2}${mac:9:2}:${mac:12:2}${mac:15:2}
  echo "neighbour replace $hop lladdr $mac dev $device nud permanent"
  echo "route replace $subnet via $hop dev $device onlink proto $protocol"
}

remove_departed() {
  local nodes=$1 macs=$2 family subnet mac hop
  for family in 4 6; do
    ip -"$family" route show proto "$protocol" | while read -r subnet _; do
      [[ $nodes == *" $subnet "* ]] || ip route delete "$subnet" proto "$protocol"
    done
  done
  ip neighbour show dev "$device" nud permanent | while read -r hop _ mac _; do
    [[ $macs == *"$mac"* ]] || ip neighbour delete "$hop" dev "$device"
  done
  bridge fdb show dev "$device" | while read -r mac _; do
    [[ $macs == *"$mac"* ]] || bridge fdb delete "$mac" dev "$device"
  done
}

apply() {
  local nodes=$1 own=() macs='' name family subnet address tunnel mac
  while read -r _ name family subnet address tunnel; do
    [[ $name == "$NODE_NAME" ]] || continue
    ((${#own[@]})) || set_up_tunnel "$tunnel"
    own+=("$subnet")
    echo 1 >"/proc/sys/net/ipv$family/conf/all/forwarding"
    # The node's own packets get this address in the tunnel, so that the answers take the tunnel too.
    ip address replace "${subnet%/*}" dev "$device" nodad 2>/dev/null
  done <<<"$nodes"
  if ((${#own[@]} < ${#FAMILIES})); then
    echo "waiting: node $NODE_NAME needs a podCIDR and an InternalIP in each IP family of the pod network"
    return
  fi

  while read -r _ name family subnet address tunnel; do
    [[ $name != "$NODE_NAME" ]] || continue
    mac=$(mac_of "$name")
    macs+=" $mac"
    bridge fdb replace "$mac" dev "$device" dst "$tunnel" self permanent
    route_to "$family" "$subnet" "$address" "$mac" | ip -batch - || echo "no route to node $name at $address"
  done <<<"$nodes"
  remove_departed "$nodes" "$macs"
  touch /run/routed/ready
  write_cni_config "${own[@]}"
  touch /tmp/ready
}

# Returns when a node has joined, left or changed, and else after a minute, so that lost routes come back.
wait_for_change() {
  local nodes=$1 event line
  while read -r event line; do
    if [[ $event == DELETED || $nodes$'\n' != *" $line"$'\n'* ]]; then return; fi
  done < <(subnets 'watch=true&timeoutSeconds=60')
}

follow_nodes() {
  local nodes last=
  set_up_masquerading
  while true; do
    if nodes=$(subnets ''); then
      apply "$nodes"
      [[ $nodes == "$last" ]] || echo "mode $MODE, MTU $MTU, port $PORT; pod subnets: $(wc -l <<<"$nodes")"
      last=$nodes
      wait_for_change "$nodes"
    fi
    sleep 1
  done
}

# A shell acts on a signal only while it waits.
trap 'exit 0' TERM
follow_nodes &
wait $!
