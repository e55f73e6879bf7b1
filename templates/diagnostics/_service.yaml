# With: name. Add `ports`.
apiVersion: v1
kind: Service
metadata:
  name: ${{ name }}
  namespace: ${{ namespace }}
  labels:
    app: ${{ name }}
spec:
  selector:
    app: ${{ name }}
