# Each node applies a message of its own, and a set keeps them all.
$include: schemas/_strings.yaml
x-kubernetes-list-type: set
