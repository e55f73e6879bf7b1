- apiVersion: v1
  kind: Service
  metadata:
    name: ${{ name }}
    namespace: ${{ spec.namespace }}
    labels: &operator { app.kubernetes.io/name: netrule }
  spec:
    clusterIP: None
    publishNotReadyAddresses: true
    selector: *operator
    ports:
      - { name: scrape, port: 9182, targetPort: scrape }
- apiVersion: monitoring.coreos.com/v1
  kind: ServiceMonitor
  metadata:
    name: ${{ name }}
    namespace: ${{ spec.namespace }}
    labels: *operator
  spec:
    selector:
      matchLabels: *operator
    endpoints:
      - port: scrape
        interval: 30s
        # A token of its own, so that Prometheus never sends its account's over plain HTTP.
        authorization:
          credentials: { name: '${{ name }}', key: token }
- $if: facts.openshift
  $with: { namespace: '${{ spec.namespace }}', slices: true }
  $include: shared/prometheus-rights.yaml
