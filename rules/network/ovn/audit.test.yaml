extends: ../base.yaml

cases:
  the defaults:
    fires: []
    expressed: { .: { rateLimit: 20, maxFileSize: 50, maxLogFiles: 5, destination: 'null', syslogFacility: local0 } }

  logging can be redirected:
    applied: {}
    config: { .destination: 'udp:192.0.2.7:514', .syslogFacility: audit }
    fires: []

  no limit is zero:
    config: { .rateLimit: 0, .maxFileSize: 0, .maxLogFiles: 0 }
    verdict: rejected
    fires: [rateLimit, maxFileSize, maxLogFiles]

  what ovn-controller does not know:
    config: { .destination: 'tcp:192.0.2.7:514', .syslogFacility: local8 }
    verdict: rejected
    fires: [destination, facility]
