#!/bin/sh
# Usage: install-binaries FOLDER SOURCE...
# A source is a file, a folder of files, or FILE=NAME to install it under another name.
# With KEEP_EXISTING set, a file that is already there stays as it is.
set -eu
folder=$1
shift

# The container runtime may be running the old file, so it is replaced by a rename.
place() {
  if [ -n "${KEEP_EXISTING-}" ] && [ -e "$folder/$2" ]; then return; fi
  cp "$1" "$folder/.$2.new"
  mv -f "$folder/.$2.new" "$folder/$2"
  echo "installed $2"
}

for source; do
  if [ -d "$source" ]; then
    for file in "$source"/*; do
      [ -d "$file" ] || place "$file" "${file##*/}"
    done
  else
    place "${source%=*}" "${source##*[/=]}"
  fi
done
