# What every container of an addon has.
imagePullPolicy: ${{ spec.imagePullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
resources:
  requests: { cpu: 10m, memory: 15Mi }
