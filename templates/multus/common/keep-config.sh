#!/bin/sh
# Usage: keep-config SOURCE FOLDER POD LEAVING
# Copies Multus's config into the runtime's FOLDER, and leaves it there while Multus is down.
# It removes the copy as it stops only if the file LEAVING exists, and no newer pod has taken over.
set -eu
source=$1 copy=$2/00-multus.conf owner=$2/.00-multus.owner pod=$3 leaving=$4

is_owner() { [ "$(cat "$owner" 2>/dev/null || echo "$pod")" = "$pod" ]; }

stop() {
  if [ -e "$leaving" ] && is_owner; then rm -f "$copy" "$copy.new" "$owner"; fi
  exit 0
}
trap stop TERM INT

rm -f "$leaving"
echo "$pod" >"$owner"
while true; do
  config=$(cat "$source" 2>/dev/null || true)
  if [ -n "$config" ] && [ "$config" != "$(cat "$copy" 2>/dev/null)" ] && is_owner; then
    printf '%s' "$config" >"$copy.new"
    mv -f "$copy.new" "$copy"
  fi
  sleep 1 &
  wait $!
done
