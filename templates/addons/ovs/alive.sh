#!/bin/sh
# The marker touches this file each minute in which it reaches Open vSwitch.
test -n "$(find /tmp/healthy -mmin -2)"
