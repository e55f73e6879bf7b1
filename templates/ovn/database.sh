#!/bin/bash
# Usage: database nb|sb IDLE_MS [COLUMN=VALUE]...
# Runs one of the node's databases, and sets those columns of its global row.
set -euo pipefail
db=$1 idle=$2
shift 2
socket=/var/run/ovn/ovn${db}_db.sock
ovn_ctl=/usr/share/ovn/scripts/ovn-ctl

# The pod sees the host's processes, one of which may have taken the last server's number.
rm -f "/var/run/ovn/ovn${db}_db.pid"

trap '"$ovn_ctl" "stop_${db}_ovsdb"; exit 0' TERM
"$ovn_ctl" --no-monitor "--db-$db-sock=$socket" "--db-$db-file=/etc/ovn/ovn${db}_db.db" \
  "--ovn-$db-log=-vconsole:$OVN_LOG_LEVEL -vfile:off" "run_${db}_ovsdb" &
server=$!

settings=(--inactivity-probe="$idle" set-connection "punix:$socket")
if (($# > 0)); then settings+=(-- set "${db^^}_Global" . "$@"); fi

until "ovn-${db}ctl" --timeout=5 -- "${settings[@]}"; do
  if ((SECONDS > 300)) || ! kill -0 "$server"; then
    echo "the $db database did not come up" >&2
    exit 1
  fi
  sleep 2
done

wait "$server"
