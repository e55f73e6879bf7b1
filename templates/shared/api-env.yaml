# Env entries: the API server's real address, for whatever runs before Services work.
- name: KUBERNETES_SERVICE_HOST
  value: ${{ facts.apiServer.host }}
- name: KUBERNETES_SERVICE_PORT
  value: ${{ string(facts.apiServer.port) }}
