# The start of a command, which goes on with a bash script and its name: runs it with the administrator's `env-overrides`.
# With: keys, with spaces between them. The container needs that ConfigMap at /env.
- /bin/bash
- -c
- $include: shared/with-overrides.sh
- with-overrides
- ${{ keys }}
- /bin/bash
- -c
