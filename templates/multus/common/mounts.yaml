- { name: config, mountPath: /etc/cni/net.d/multus.d, readOnly: true }
- { name: cni, mountPath: /host/etc/cni/net.d }
# The daemon finds a plugin at this path, and runs it at the same path under /hostroot.
- { name: cnibin, mountPath: '${{ operands.cniBinDir }}' }
- { name: hostroot, mountPath: /hostroot, mountPropagation: HostToContainer }
- { name: netns, mountPath: /run/netns, mountPropagation: HostToContainer }
- { name: kubelet, mountPath: /var/lib/kubelet, mountPropagation: HostToContainer }
- { name: cache, mountPath: /var/lib/cni/multus }
- { name: device-info, mountPath: /run/k8s.cni.cncf.io }
- { name: networks, mountPath: /etc/cni/multus/net.d }
