# A container that serves a loopback metrics port over TLS. With: name, port, upstream (the loopback port).
# Only OpenShift issues its certificate, so elsewhere it is left out. The pod also needs shared/metrics-volume.yaml.
$if: facts.openshift
name: ${{ name }}
image: ${{ images.KUBE_RBAC_PROXY_IMAGE }}
command:
  - /bin/bash
  - -c
  - $include: shared/metrics-sidecar.sh
  - ${{ name }}
args:
  - --secure-listen-address=:${{ port }}
  - --upstream=http://127.0.0.1:${{ upstream }}/
ports:
  - containerPort: ${{ port }}
resources:
  requests: { cpu: 10m, memory: 20Mi }
terminationMessagePolicy: FallbackToLogsOnError
volumeMounts:
  - { name: metrics-cert, mountPath: /etc/pki/tls/metrics-cert, readOnly: true }
