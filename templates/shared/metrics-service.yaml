# The Service whose certificate the sidecars use, and what lets Prometheus scrape it.
# With: name, namespace, app (the pods' label), secret, monitor (the ServiceMonitor's name), ports (a list of {name, port}).
- $if: facts.openshift
  apiVersion: v1
  kind: Service
  metadata:
    name: ${{ name }}
    namespace: ${{ namespace }}
    labels:
      app: ${{ app }}
    annotations:
      service.beta.openshift.io/serving-cert-secret-name: ${{ secret }}
  spec:
    clusterIP: None
    publishNotReadyAddresses: true
    selector:
      app: ${{ app }}
    ports: ${{ ports }}
- $if: operands.monitored
  apiVersion: monitoring.coreos.com/v1
  kind: ServiceMonitor
  metadata:
    name: ${{ monitor }}
    namespace: ${{ namespace }}
    annotations:
      networkoperator.openshift.io/ignore-errors: ''
  spec:
    jobLabel: app
    selector:
      matchLabels:
        app: ${{ app }}
    endpoints:
      $for: port in ports
      port: ${{ port.name }}
      interval: 30s
      scheme: https
      bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
      tlsConfig:
        caFile: /etc/prometheus/configmaps/serving-certs-ca-bundle/service-ca.crt
        serverName: ${{ name }}.${{ namespace }}.svc
- $if: operands.monitored
  $with: { name: prometheus-k8s, slices: true }
  $include: shared/prometheus-rights.yaml
