#!/bin/bash
# Usage: namespaces.sh FOLDER TREE NAME=PROGRAM...
# Run as root in a new mount namespace. Makes the lab's namespaces, prints the id of their first process, and keeps
# them until standard input closes.
set -euo pipefail
cd "$1"

# The lab's root user may be unable to reach these where they are, so they are all gathered under /mnt.
mkdir tree bin dev
mount --bind --read-only "$2" tree
for program in "${@:3}"; do
  touch "bin/${program%%=*}"
  mount --bind --read-only "${program#*=}" "bin/${program%%=*}"
done
mount -t tmpfs -o mode=755 tmpfs dev
mknod --mode=666 dev/tun c 10 200
mount --rbind "$PWD" /mnt

# /proc is still the machine's, so it gives the id by which the machine knows the process.
# A first process that ignores SIGCHLD has the kernel collect its orphans.
# shellcheck disable=SC2016
exec unshare --user --mount --net --pid --fork --kill-child \
  bash -c 'read -r id _ </proc/self/stat && echo "$id" && exec env --ignore-signal=CHLD cat'
