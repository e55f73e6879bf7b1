# With: name, selector, port (the pods').
apiVersion: v1
kind: Service
metadata:
  name: ${{ name }}
  namespace: ${{ facts.operandNamespace }}
spec:
  selector: ${{ selector }}
  ports:
    - port: 443
      targetPort: ${{ port }}
