name: netrule
description: Checks a pull request for unsafe changes to a Kubernetes cluster's network.

inputs:
  paths:
    description: The files and folders to check, one on each line.
    default: .
  base:
    description: The commit to compare with. Check out with fetch-depth 0, so that it is there.
    default: ${{ github.event.pull_request.base.sha || github.event.before }}
  flags:
    description: More flags for netrule check, one on each line, such as --strict or --rules=policy.
    default: ''
  comment:
    description: Whether to keep a comment on the pull request up to date. It needs the permission pull-requests write.
    default: 'true'
  token:
    description: The token that writes the comment. netrule, helm and kustomize never see it.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - name: Build netrule
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npm run --silent setup

    - name: Check
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        BASE: ${{ inputs.base }}
        FLAGS: ${{ inputs.flags }}
      run: bash "$GITHUB_ACTION_PATH/tools/action/check.sh"

    - name: Comment
      if: ${{ !cancelled() && inputs.comment == 'true' && github.event.pull_request.number }}
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        GH_TOKEN: ${{ inputs.token }}
      run: bash "$GITHUB_ACTION_PATH/tools/action/comment.sh"
