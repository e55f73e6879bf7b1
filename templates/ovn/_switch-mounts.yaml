# For the containers that talk to the host's Open vSwitch.
- $include: ovn/_mounts.yaml
- { name: etc-ovn, mountPath: /etc/openvswitch }
- { name: run-openvswitch, mountPath: /run/openvswitch }
- { name: lib-openvswitch, mountPath: /var/lib/openvswitch }
