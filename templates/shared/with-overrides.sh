#!/bin/bash
# Usage: with-overrides "KEY..." COMMAND...
# Exports the assignments under each key of the env-overrides ConfigMap, later keys winning, and runs the command.
set -e
read -ra keys <<<"$1"
shift

set -a
for key in "${keys[@]}"; do
  # shellcheck source=/dev/null
  if [[ -f /env/$key ]]; then source "/env/$key"; fi
done
set +a

exec "$@"
