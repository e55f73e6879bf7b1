#!/bin/bash
exec ovn-northd --no-chdir --pidfile=/var/run/ovn/ovn-northd.pid --n-threads=1 -vfile:off -vconsole:"$OVN_LOG_LEVEL"
