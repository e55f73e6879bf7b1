- id: netrule
  name: netrule check
  description: Refuses a commit that makes an unsafe change to a cluster's network.
  language: node
  entry: netrule check --against-git HEAD
  # A change is judged with the whole cluster around it, and a deleted file counts too.
  args: [.]
  pass_filenames: false
  always_run: true
