#!/usr/bin/env bash
# Annotates the lines that have findings, and writes the report that comment.sh posts. It fails as `netrule check` does.
set -uo pipefail

mapfile -t inputs < <(grep . <<<"$PATHS")
mapfile -t options < <(grep . <<<"$FLAGS")
# A push that creates a branch has only zeros for its earlier commit.
if [[ $BASE == *[!0]* ]]; then options+=("--against-git=$BASE"); fi

check() { node "$GITHUB_ACTION_PATH/dist/netrule.js" check "${options[@]}" --format "$1" -- "${inputs[@]}"; }

report=$RUNNER_TEMP/netrule.md
check markdown >"$report" 2>/dev/null
# An earlier verdict must not stay on the pull request when this run has none.
if [[ ! -s $report ]]; then echo '### netrule could not check this change; the log says why' >"$report"; fi
cat "$report" >>"$GITHUB_STEP_SUMMARY"
check github
