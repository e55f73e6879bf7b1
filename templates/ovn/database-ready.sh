#!/bin/bash
# Usage: database-ready nb|sb
[[ $(ovn-appctl --timeout=3 -t "/var/run/ovn/ovn$1_db.ctl" ovsdb-server/sync-status) == *"state: active"* ]]
