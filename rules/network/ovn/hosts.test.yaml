extends: ../base.yaml

cases:
  UDP aggregation can be turned off:
    facts: { settings: { udp-aggregation-config: { disable-udp-aggregation: 'true' } } }
    fires: []

  any other word for it draws a warning:
    facts: { settings: { udp-aggregation-config: { disable-udp-aggregation: 'yes' } } }
    verdict: accepted
    fires: udpSwitch
