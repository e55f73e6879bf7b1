# One image plays every part, and its env chooses which. With: name.
name: ${{ name }}
image: ${{ images.NMSTATE_HANDLER_IMAGE }}
command: [manager, --zap-time-encoding=iso8601]
resources:
  requests: { cpu: 30m, memory: 30Mi }
