$include: addons/common/container.yaml
securityContext:
  $include: shared/unprivileged.yaml
