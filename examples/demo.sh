#!/bin/sh
# A real model fixes a bug in a copy of median/, and then the run's own history is queried.
set -eu

workspace=$(mktemp -d "${TMPDIR:-/tmp}/woodox-demo.XXXXXX")
cp "$(dirname "$0")"/median/*.py "$workspace"
cd "$workspace"

# --yes matters only on a machine with no sandbox, where the run says so.
woodox run "Fix median for lists of even length" --level L2 --yes

query='SELECT ?claim ?verdict ?role ?exit ?result WHERE {
  ?task wx:status "completed" ; wx:judgedBy/wx:claim ?c .
  ?c wx:text ?claim ; wx:verdict ?verdict ; wx:evidence/prov:wasDerivedFrom ?result .
  ?result prov:wasGeneratedBy [ wx:role ?role ; wx:exitCode ?exit ] .
} ORDER BY ?claim ?result'
printf '\nThe runs behind each claim, before the fix and after:\n\n$ woodox query '\''%s'\''\n\n' "$query"
woodox query "$query"

printf '\nAsk your own questions: .venv/bin/woodox query tokens-by-role --store %s\n' "$workspace/.woodox"
