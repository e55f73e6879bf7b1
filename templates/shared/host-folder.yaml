# A volume: a folder of the host, which is created if it is missing. With: name, path.
name: ${{ name }}
hostPath:
  path: ${{ path }}
  type: DirectoryOrCreate
