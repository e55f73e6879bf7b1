#!/bin/bash
# The level is read here, and not by the kubelet, so that env-overrides can change it.
exec openshift-sdn-controller --v="$OPENSHIFT_SDN_LOG_LEVEL" "$@"
