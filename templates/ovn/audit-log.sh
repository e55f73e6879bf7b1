#!/bin/bash
# Usage: audit-log FOLDER MAX_BYTES KEEP
# Shows the policy audit log as this container's own, and rotates it.
set -uo pipefail
shopt -s nullglob
stem=$1/acl-audit-log max_bytes=$2 keep=$3

tail -F "$stem.log" 2>/dev/null &
follower=$!
trap 'kill "$follower"; exit 0' TERM

while true; do
  if [[ -f $stem.log ]] && (($(stat -c %s "$stem.log") > max_bytes)); then
    mv "$stem.log" "$stem.$(date -u +%Y-%m-%dT%H-%M-%S).log"
  fi
  # Tried on every round, because ovn-controller may have been restarting at the last.
  if [[ ! -f $stem.log && -s /var/run/ovn/ovn-controller.pid ]]; then
    ovs-appctl -t "/var/run/ovn/ovn-controller.$(</var/run/ovn/ovn-controller.pid).ctl" vlog/reopen
  fi

  # The names sort by time.
  rotated=("$stem".*.log)
  if ((${#rotated[@]} > keep)); then rm -f "${rotated[@]:0:${#rotated[@]}-keep}"; fi

  sleep 30 &
  wait $!
done
