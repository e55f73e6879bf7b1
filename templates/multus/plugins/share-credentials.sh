#!/bin/bash
# Usage: share-credentials FOLDER FILE...
# The whereabouts plugin runs on the host, with this pod's token. That expires, so the copies are renewed each minute.
set -euo pipefail
trap 'exit 0' TERM
folder=$1
shift

umask 077
mkdir -p "$folder"
echo "$NODENAME" >"$folder/nodename"

while true; do
  for file; do
    cp "$file" "$folder/.new"
    mv -f "$folder/.new" "$folder/${file##*/}"
  done
  sleep 60 &
  wait
done
