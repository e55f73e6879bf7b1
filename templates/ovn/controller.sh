#!/bin/bash
# Later -v options win: the audit messages go to the file and to syslog, and all else to the console.
exec ovn-controller unix:/var/run/openvswitch/db.sock "$@" \
  --no-chdir --pidfile=/var/run/ovn/ovn-controller.pid --log-file=/var/log/ovn/acl-audit-log.log \
  -vfile:off -vconsole:"$OVN_LOG_LEVEL" \
  -vconsole:acl_log:off -vfile:acl_log:info -vsyslog:acl_log:info
