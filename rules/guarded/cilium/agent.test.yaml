base:
  spec.template.spec.containers: [{ name: cilium-agent, image: 'quay.io/cilium/cilium:v1.17.4' }]

cases:
  the next minor release is accepted:
    applied: {}
    config: { 'spec.template.spec.containers[0].image': 'quay.io/cilium/cilium:v1.18.2' }
    fires: []

  a release cannot be skipped:
    applied: {}
    config: { 'spec.template.spec.containers[0].image': 'quay.io/cilium/cilium:v1.19.1' }
    fires: { skippedRelease: past 1.18 }

  nor on the way back:
    applied: {}
    config: { 'spec.template.spec.containers[0].image': 'quay.io/cilium/cilium:v1.15.9' }
    fires: { skippedRelease: past 1.16 }

  an image without a version says nothing:
    applied: {}
    config: { 'spec.template.spec.containers[0].image': 'quay.io/cilium/cilium:latest' }
    fires: []
