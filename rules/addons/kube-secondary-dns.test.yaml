cases:
  a zone with its name server:
    config: { .domain: vm.example.com, .nameServerIP: 192.0.2.53 }
    fires: []

  what would not load:
    config: { .domain: 'vm example', .nameServerIP: ns1 }
    verdict: accepted
    fires: [domain, nameServerIP]
