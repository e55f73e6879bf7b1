#!/bin/sh
# Usage: link-runtime RUN_FOLDER LINK_NAME
# Nodes differ in their container runtime, so the daemon is given a link to whichever socket this one has.
set -eu
cd "$1"

# A node with CRI-O or k3s may also run a containerd that the kubelet does not use.
for socket in crio/crio.sock k3s/containerd/containerd.sock containerd/containerd.sock; do
  if [ -S "$socket" ]; then exec ln -sfn "$socket" "$2"; fi
done

echo "this node has no socket of CRI-O or containerd under /run" >&2
exit 1
