- { name: config, configMap: { name: multus-daemon-config } }
- { name: hostroot, hostPath: { path: / } }
- { name: kubelet, hostPath: { path: /var/lib/kubelet } }
- $with: { name: cni, path: '${{ operands.cniConfigDir }}' }
  $include: shared/host-folder.yaml
- $with: { name: cnibin, path: '${{ operands.cniBinDir }}' }
  $include: shared/host-folder.yaml
- $with: { name: netns, path: /run/netns }
  $include: shared/host-folder.yaml
- $with: { name: cache, path: /var/lib/cni/multus }
  $include: shared/host-folder.yaml
- $with: { name: device-info, path: /run/k8s.cni.cncf.io }
  $include: shared/host-folder.yaml
- $with: { name: networks, path: /etc/cni/multus/net.d }
  $include: shared/host-folder.yaml
- $with: { name: output, path: '${{ multus.hosts.keptDir }}' }
  $include: shared/host-folder.yaml
