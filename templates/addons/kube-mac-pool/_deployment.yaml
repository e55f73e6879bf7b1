# With: role, which tells the two Deployments apart.
$with:
  name: kubemacpool-${{ role }}
  selector: '${{ {"control-plane": role, "controller-tools.k8s.io": "1.0"} }}'
  account: kubemacpool-sa
  user: 107
$include: addons/common/controller.yaml
spec:
  # Two managers at once could hand out one address twice.
  strategy: { type: Recreate }
  template:
    metadata:
      labels: { app: kubemacpool }
    spec:
      terminationGracePeriodSeconds: 5
