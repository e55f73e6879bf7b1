#!/bin/bash
# A DaemonSet needs a container that stays. As process 1, `sleep` alone would ignore the signal to stop.
trap 'exit 0' TERM
sleep infinity &
wait
