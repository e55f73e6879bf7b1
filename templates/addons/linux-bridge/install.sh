#!/bin/bash
# Usage: install SOURCE_FOLDER CNI_FOLDER PLUGIN...
# Makes each plugin available as NAME and as cnv-NAME, and never replaces one that the host brought itself.
set -euo pipefail
source=$1
cd "$2"
shift 2

# Links are relative, so they mean the same on the host as in this pod.
link() {
  ln -sfn "$1" ".$2.new"
  mv -fT ".$2.new" "$2"
}

for plugin; do
  target=$(readlink "$plugin" || echo "$plugin")
  if [[ (-e $plugin || -L $plugin) && ${target##*/} != "cnv-$plugin" ]]; then
    link "$plugin" "cnv-$plugin"
    echo "the host has its own $plugin"
    continue
  fi

  cp --remove-destination "$source/$plugin" ".cnv-$plugin.new"
  checksum=$(cut -d ' ' -f 1 "$source/$plugin.checksum")
  sha256sum --check --quiet <<<"$checksum  .cnv-$plugin.new"
  mv -fT ".cnv-$plugin.new" "cnv-$plugin"
  link "cnv-$plugin" "$plugin"
  echo "installed $plugin"
done
