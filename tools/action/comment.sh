#!/usr/bin/env bash
# Puts the report of check.sh into the pull request's one comment for these paths.
set -euo pipefail

report=$RUNNER_TEMP/netrule.md
MARK="<!-- netrule $(git hash-object --stdin <<<"$PATHS") -->"
# The token of a workflow is no user, so it cannot ask for its own name.
AUTHOR=$(gh api user --jq .login 2>/dev/null) || AUTHOR='github-actions[bot]'
export MARK AUTHOR

issues=repos/$GITHUB_REPOSITORY/issues
ids=$(gh api --paginate "$issues/$PULL_REQUEST/comments" \
  --jq '.[] | select(.user.login == env.AUTHOR and (.body | startswith(env.MARK))) | .id')

if [[ -n $ids ]]; then
  request=(--method PATCH "$issues/comments/${ids%%$'\n'*}")
elif grep -q '^### ' "$report"; then
  request=(--method POST "$issues/$PULL_REQUEST/comments")
else
  # Only a report with a verdict has a heading. A pull request that leaves the network alone gets no comment.
  exit 0
fi

{ echo "$MARK" && cat "$report"; } | gh api "${request[@]}" --field body=@- --silent ||
  echo "::warning::netrule could not comment, as happens on a pull request from a fork. The job's summary has the report."
