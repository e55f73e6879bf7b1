# With: name, memory, withFRR (whether it needs FRR's own programs).
name: ${{ name }}
image: ${{ if withFRR and not facts.openshift then images.FRR_IMAGE else images.FRR_K8S_IMAGE }}
resources:
  requests: { cpu: 10m, memory: '${{ memory }}' }
terminationMessagePolicy: FallbackToLogsOnError
