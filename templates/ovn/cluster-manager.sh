#!/bin/bash
# The level is read here, and not by the kubelet, so that env-overrides can change it.
exec /usr/bin/ovnkube --loglevel="$OVN_KUBE_LOG_LEVEL" "$@"
