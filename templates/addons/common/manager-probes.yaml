# The probes of a controller-runtime manager.
readinessProbe:
  httpGet: { path: /readyz, port: 8081 }
  initialDelaySeconds: 5
livenessProbe:
  httpGet: { path: /healthz, port: 8081 }
  initialDelaySeconds: 15
  periodSeconds: 20
