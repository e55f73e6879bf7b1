# Lets OpenShift's Prometheus find what to scrape in a namespace. With: name, namespace, slices (EndpointSlices too).
- $include: shared/role.yaml
  rules:
    - apiGroups: ['']
      resources: [services, endpoints, pods]
      verbs: [get, list, watch]
    - $if: slices
      apiGroups: [discovery.k8s.io]
      resources: [endpointslices]
      verbs: [get, list, watch]
- $with: { role: '${{ name }}', account: prometheus-k8s }
  $include: shared/binding.yaml
  subjects:
    - { kind: ServiceAccount, name: prometheus-k8s, namespace: openshift-monitoring }
