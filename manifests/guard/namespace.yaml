apiVersion: v1
kind: Namespace
metadata:
  name: netrule-guard
  labels:
    pod-security.kubernetes.io/enforce: restricted
