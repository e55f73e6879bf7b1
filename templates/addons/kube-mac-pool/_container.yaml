$include: addons/common/controller-container.yaml
name: manager
image: ${{ images.KUBEMACPOOL_IMAGE }}
command: [/manager, --v=production]
