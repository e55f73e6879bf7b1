#!/bin/bash
# Usage: daemon containerized|host HOSTS_MAY_HAVE_LIBRESWAN
# Keeps libreswan's connections in step with the tunnels of Open vSwitch.
set -euo pipefail
place=$1 ask_host=$2
nss=/var/lib/ipsec/nss

# The daemons are killed outright, because a clean exit would take the kernel's tunnels down with them.
daemons=()
trap 'if ((${#daemons[@]} > 0)); then kill -KILL "${daemons[@]}" 2>/dev/null; fi' EXIT
trap 'exit 0' TERM
pause() {
  sleep "$1" &
  wait $!
}

host_systemctl() { chroot /proc/1/root systemctl --quiet "$@"; }

libreswan=containerized
if [[ $ask_host == true ]] && host_systemctl is-active ipsec.service; then libreswan=host; fi
if [[ $libreswan != "$place" ]]; then
  echo "ovn-ipsec-$libreswan serves this node"
  pause infinity
fi

until [[ -f /cni-config/10-ovn-kubernetes.conf ]]; do
  if ((SECONDS > 300)); then
    echo "ovnkube-node has not come up on this node" >&2
    exit 1
  fi
  pause 1
done

# The monitor imports only the first CA of a bundle, and during a rotation peers may have certificates from either.
trusted=
trust_bundle() {
  local bundle rest pem end='-----END CERTIFICATE-----'
  bundle=$(</signer-ca/ca-bundle.crt)
  if [[ $bundle == "$trusted" ]]; then return; fi
  rest=$bundle
  while [[ $rest == *"$end"* ]]; do
    pem=${rest%%"$end"*}$end
    rest=${rest#*"$end"}
    certutil -A -a -d "sql:$nss" -t CT,, -n "signer-ca-$(openssl x509 -noout -serial <<<"$pem" | cut -d= -f2)" <<<"$pem"
  done
  trusted=$bundle
}

start_monitor() {
  /usr/libexec/platform-python /usr/share/openvswitch/scripts/ovs-monitor-ipsec "$@" \
    --ike-daemon=libreswan --no-restart-ike-daemon --ipsec-d="$nss" --log-file \
    --pidfile=/var/run/openvswitch/ovs-monitor-ipsec.pid unix:/var/run/openvswitch/db.sock &
  daemons+=($!)
}

# libreswan closes every possible descriptor each time it forks.
ulimit -n 1024

if [[ $place == containerized ]]; then
  ip xfrm state flush
  ip xfrm policy flush
  ipsec --checknss
  mkdir -p /run/pluto
  /usr/libexec/ipsec/pluto --config /etc/ipsec.conf --nofork --stderrlog &
  daemons+=($!)
  until [[ -S /run/pluto/pluto.ctl ]]; do
    kill -0 "${daemons[0]}"
    pause 1
  done
  start_monitor
elif host_systemctl is-active openvswitch-ipsec.service; then
  # The host has a monitor of its own, which reads the certificate only when it starts.
  started=/var/run/openvswitch/ovs-monitor-ipsec.pid
  if [[ /var/lib/openvswitch/etc/keys/ipsec-cert.pem -nt $started ]]; then host_systemctl restart openvswitch-ipsec.service; fi
else
  start_monitor --ipsec-conf=/etc/ipsec.d/openshift.conf --root-ipsec-conf=/etc/ipsec.conf --use-default-crypto
fi

# When a daemon has gone, so does this container, and the kubelet starts both again.
while true; do
  trust_bundle
  for daemon in "${daemons[@]}"; do kill -0 "$daemon"; done
  pause 10
done
