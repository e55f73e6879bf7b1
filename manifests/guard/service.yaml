# A hosted control plane reaches a pod only through a Service.
apiVersion: v1
kind: Service
metadata:
  name: netrule-guard
  namespace: netrule-guard
spec:
  selector:
    app.kubernetes.io/name: netrule-guard
  ports:
    - { name: webhook, port: 443, targetPort: webhook }
