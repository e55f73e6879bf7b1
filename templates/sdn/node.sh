#!/bin/bash
# Installs the CNI plugin, and runs the node's daemon with the given flags.
set -euo pipefail

# An earlier pod may still be serving the plugin, and two daemons would undo each other's flows.
socket=/var/run/openshift-sdn/cniserver/socket
while socat -u OPEN:/dev/null "UNIX-CONNECT:$socket" 2>/dev/null; do
  if ((SECONDS > 600)); then
    echo "another process still listens on $socket" >&2
    exit 1
  fi
  sleep 5
done

# Its presence says that the node is ready.
rm -f /etc/cni/net.d/80-openshift-network.conf

# The plugin runs on the host, so it must be the build for the host's C library, if the image has one.
plugin=/opt/cni/bin/openshift-sdn
major=$(sed -n 's/^PLATFORM_ID="\?platform:el\([0-9]*\).*/\1/p' /host/etc/os-release)
if [[ -f /opt/cni/bin/rhel$major/openshift-sdn ]]; then plugin=/opt/cni/bin/rhel$major/openshift-sdn; fi

# Renamed into place, because the runtime may be running the old plugin.
install -m 0755 "$plugin" /host-cni-bin/.openshift-sdn.new
mv -f /host-cni-bin/.openshift-sdn.new /host-cni-bin/openshift-sdn

# The file goes when a migration ends, which may be before this pod is replaced.
migration=/config-mtu-migration/mtu.yaml
if [[ -f $migration ]]; then set -- "$@" --mtu-override="$migration"; fi

exec /usr/bin/openshift-sdn-node --v="$OPENSHIFT_SDN_LOG_LEVEL" "$@"
