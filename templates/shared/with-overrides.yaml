# The start of a command: runs the rest with the administrator's `env-overrides`. With: keys, with spaces between them.
# The container needs that ConfigMap at /env.
- /bin/bash
- -c
- $include: shared/with-overrides.sh
- with-overrides
- ${{ keys }}
