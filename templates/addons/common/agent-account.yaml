# A node agent's ServiceAccount and, where SCCs exist, one of its own. With: account, privileged, hostNetwork, hostPID.
- $with: { name: '${{ account }}', namespace: '${{ facts.operandNamespace }}' }
  $include: shared/account.yaml
- $if: addons.sccs
  apiVersion: security.openshift.io/v1
  kind: SecurityContextConstraints
  metadata:
    name: ${{ account }}
  allowPrivilegedContainer: ${{ privileged }}
  allowHostDirVolumePlugin: ${{ privileged }}
  allowHostNetwork: ${{ hostNetwork }}
  allowHostPorts: ${{ hostNetwork }}
  allowHostPID: ${{ hostPID }}
  allowHostIPC: false
  readOnlyRootFilesystem: false
  runAsUser:
    type: ${{ if privileged then "RunAsAny" else "MustRunAsNonRoot" }}
  seLinuxContext:
    type: ${{ if privileged then "RunAsAny" else "MustRunAs" }}
  seccompProfiles: { $if: not privileged, $then: [runtime/default] }
  volumes: [configMap, emptyDir, projected, { $if: privileged, $then: hostPath }]
- $with:
    name: ${{ account }}-scc-use
    role: ${{ account }}-scc-use
    namespace: ${{ facts.operandNamespace }}
  $if: addons.sccs
  $then:
    - $include: shared/cluster-role.yaml
      rules:
        - apiGroups: [security.openshift.io]
          resources: [securitycontextconstraints]
          resourceNames: ['${{ account }}']
          verbs: [use]
    - $include: shared/binding.yaml
      roleRef:
        kind: ClusterRole
