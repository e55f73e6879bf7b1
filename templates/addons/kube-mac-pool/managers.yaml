# The manager finds this ConfigMap, the Service and the webhook configuration by their names.
apiVersion: v1
kind: ConfigMap
metadata:
  name: kubemacpool-mac-range-config
  namespace: ${{ facts.operandNamespace }}
  labels: { control-plane: mac-controller-manager, controller-tools.k8s.io: '1.0' }
data:
  RANGE_START: ${{ .rangeStart }}
  RANGE_END: ${{ .rangeEnd }}
---
$with: { role: mac-controller-manager }
$include: addons/kube-mac-pool/_deployment.yaml
spec:
  template:
    spec:
      containers:
        - $include: addons/kube-mac-pool/_container.yaml
          args:
            - --wait-time=300
            - $include: addons/common/tls-args.yaml
          env:
            - $include: addons/common/pod-env.yaml
            - $for: variable in ["RANGE_START", "RANGE_END"]
              name: ${{ variable }}
              valueFrom:
                configMapKeyRef:
                  name: kubemacpool-mac-range-config
                  key: ${{ variable }}
            - { name: KUBEVIRT_CLIENT_GO_SCHEME_REGISTRATION_VERSION, value: v1 }
          ports:
            - { name: webhook-server, containerPort: 8000 }
            - { name: metrics, containerPort: 8443 }
          readinessProbe:
            httpGet: { scheme: HTTPS, path: /readyz, port: webhook-server }
            initialDelaySeconds: 10
          livenessProbe:
            httpGet: { scheme: HTTPS, path: /healthz, port: webhook-server }
            initialDelaySeconds: 15
            periodSeconds: 20
          resources:
            requests: { cpu: 100m, memory: 100Mi }
          volumeMounts:
            - { name: tls-key-pair, mountPath: /tmp/k8s-webhook-server/serving-certs/, readOnly: true }
      volumes:
        - { name: tls-key-pair, secret: { secretName: kubemacpool-service } }
---
# Writes the Secret kubemacpool-service and the webhooks' caBundle, on OpenShift too.
$with: { role: cert-manager }
$include: addons/kube-mac-pool/_deployment.yaml
spec:
  template:
    spec:
      containers:
        - $include: addons/kube-mac-pool/_container.yaml
          env:
            $include: [addons/common/pod-env.yaml, addons/common/cert-manager-env.yaml]
          resources:
            requests: { cpu: 30m, memory: 30Mi }
---
$include: addons/common/controller-egress.yaml
---
$for: 'door in [{to: "webhook", port: 8000}, {to: "metrics-endpoint", port: 8443}]'
$with:
  name: kubemacpool-allow-ingress-to-${{ door.to }}
  selector: '${{ {"control-plane": "mac-controller-manager"} }}'
  protocol: TCP
  port: ${{ door.port }}
$include: addons/common/controller-ingress.yaml
