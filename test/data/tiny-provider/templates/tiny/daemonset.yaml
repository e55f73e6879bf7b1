apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: tiny
  namespace: kube-system
spec:
  selector:
    matchLabels:
      app: tiny
  template:
    metadata:
      labels:
        app: tiny
    spec:
      hostNetwork: true
      containers:
        - name: tiny
          image: ${{ images.TINY_IMAGE }}
          args:
            - --port=${{ .port }}
            - $for: pool in spec.clusterNetwork
              $do: --pool=${{ pool.cidr }}
