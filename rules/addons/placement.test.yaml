cases:
  agents run on every Linux node:
    expressed: { .workloads.nodeSelector: { kubernetes.io/os: linux } }

  an empty placement is no placement:
    config: { .infra: {} }
    expressed: { .infra: {} }
