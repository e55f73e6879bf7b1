# What every workload has. With: name, namespace. Add `kind` and the pod's spec.
apiVersion: apps/v1
metadata:
  name: ${{ name }}
  namespace: ${{ namespace }}
spec:
  selector:
    matchLabels:
      app: ${{ name }}
  template:
    metadata:
      labels:
        app: ${{ name }}
    spec:
      nodeSelector:
        kubernetes.io/os: linux
