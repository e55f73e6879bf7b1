# An env entry from the pod's own fields. With: name, path (such as spec.nodeName).
name: ${{ name }}
valueFrom:
  fieldRef:
    fieldPath: ${{ path }}
