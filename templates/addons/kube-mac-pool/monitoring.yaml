$if: operands.monitored
$then:
  - apiVersion: v1
    kind: Service
    metadata:
      name: kubemacpool-metrics-service
      namespace: ${{ facts.operandNamespace }}
      labels: &manager { control-plane: mac-controller-manager }
    spec:
      selector: *manager
      ports:
        - { name: metrics, port: 8443 }
  - apiVersion: monitoring.coreos.com/v1
    kind: ServiceMonitor
    metadata:
      name: kubemacpool-metrics-monitor
      namespace: ${{ facts.operandNamespace }}
      annotations: &lateKind { networkoperator.openshift.io/ignore-errors: '' }
    spec:
      selector:
        matchLabels: *manager
      endpoints:
        - port: metrics
          scheme: https
          bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
          # The manager signs this certificate itself, so there is no CA to check it by.
          tlsConfig: { insecureSkipVerify: true }
  - apiVersion: monitoring.coreos.com/v1
    kind: PrometheusRule
    metadata:
      name: kubemacpool-prometheus-rule
      namespace: ${{ facts.operandNamespace }}
      annotations: *lateKind
    spec:
      groups:
        - name: kubemacpool
          rules:
            - alert: KubemacpoolMACCollisionDetected
              expr: count(kmp_mac_collisions > 1) > 0
              for: 30s
              labels: { severity: warning }
              annotations:
                summary: Running machines share a MAC address. The metric kmp_mac_collisions says which.
  - $with: { name: kubemacpool-prometheus, namespace: '${{ facts.operandNamespace }}', slices: false }
    $include: shared/prometheus-rights.yaml
