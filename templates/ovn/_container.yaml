# With: name, memory.
name: ${{ name }}
image: ${{ images.OVN_IMAGE }}
resources:
  requests: { cpu: 10m, memory: '${{ memory }}' }
terminationMessagePolicy: FallbackToLogsOnError
