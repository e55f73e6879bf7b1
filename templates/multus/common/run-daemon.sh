#!/bin/sh
# Usage: run-daemon OUTPUT FOLDER NAME LINKS DAEMON...
# Runs Multus while FOLDER has the default network's config: the file NAME, or the first if NAME is empty.
# The folder LINKS then leads to that config and no other.
# Multus exits when that file goes, or is slow to come. Waiting here keeps the kubelet's back-off out of it.
set -u
output=$1 folder=$2 name=$3 links=$4
shift 4

# Prints the config's path and what tells it from a later one of the same name, or nothing if there is none.
config() {
  for file in "$folder"/${name:-*}; do
    case ${file##*/} in
      00-multus*) ;;
      *.conf | *.conflist) if stat -c '%n|%i %z' "$file" 2>/dev/null; then return; fi ;;
    esac
  done
}

child=
trap 'kill "$child" 2>/dev/null; wait; exit 0' TERM INT

while true; do
  # The pod is ready while this file exists, so one from a daemon that crashed must go.
  rm -f "$output"
  [ -n "$(config)" ] || echo "waiting for the default network's config in $folder"
  until found=$(config) && [ -n "$found" ]; do
    sleep 1 &
    child=$!
    wait "$child"
  done

  # Multus looks for a vendor's chained plugins beside the config.
  rm -rf "$links"
  mkdir "$links"
  ln -s "${found%|*}" "$folder/vendor-cni-chain" "$links"

  "$@" &
  child=$!
  wait "$child"
  status=$?
  if [ "$(config)" = "$found" ]; then exit "$status"; fi
done
