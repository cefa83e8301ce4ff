#!/bin/sh
# Fails if a bot has become worse than it was at a revision, and writes a summary in Markdown.
# Use: sh gate.sh FOLDER REVISION [OPTION ...]
bot=$1 revision=$2
shift 2
games=$(mktemp -d)
verdict=$(croupier compare "$bot" "$bot@$revision" --not-worse --json --out "$games" "$@")
status=$?
[ -z "$verdict" ] || {
  echo "$verdict" | jq -r '"## \(if .better then "Passed" else "Failed" end)\n\n\(.sentence)\n"'
  croupier standings "$games" --markdown
} | tee -a "${GITHUB_STEP_SUMMARY:-/dev/null}"
rm -r "$games"
exit $status
