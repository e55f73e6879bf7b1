base:
  spec.families: [{ advertisements: { matchLabels: { export: core } } }]

cases:
  a session that announces something is accepted:
    applied: {}
    others: { CiliumBGPAdvertisement: { services: { metadata: { labels: { export: core } } } } }
    fires: []

  the advertisement loses its label:
    applied: {}
    othersBefore: { CiliumBGPAdvertisement: { services: { metadata: { labels: { export: core } } } } }
    others: { CiliumBGPAdvertisement: { services: { metadata: { labels: { export: edge } } } } }
    fires: advertisements

  the selector is dropped:
    applied: {}
    config: { spec.families: [{ afi: ipv4 }] }
    fires: silent

  a short hold time needs a short keepalive time:
    config: { spec.timers.holdTimeSeconds: 9 }
    verdict: rejected
    fires: timers
