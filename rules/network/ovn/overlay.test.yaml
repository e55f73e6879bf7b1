extends: ../base.yaml

cases:
  writing the default is no change:
    applied: {}
    config: { .genevePort: 6081 }
    fires: []

  an omitted port is kept:
    applied: { .genevePort: 7000 }
    verdict: accepted
    fires: { genevePort: keeps its applied value 7000 }
    expressed: { .genevePort: 7000 }

  the port is a port:
    config: { .genevePort: 0 }
    verdict: rejected
    fires: portRange

  the port is frozen:
    applied: {}
    config: { .genevePort: 6082 }
    verdict: rejected
    fires: genevePort
