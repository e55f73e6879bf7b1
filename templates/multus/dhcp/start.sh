#!/bin/sh
# The daemon will not listen while the socket of its last run is there.
set -eu
rm -f /host/run/cni/dhcp.sock
exec /usr/src/plugins/bin/dhcp daemon -hostprefix /host
