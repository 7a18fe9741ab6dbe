#!/usr/bin/env bash
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

finding=findings/neg-unwritten-long/finding.json
digest() { find "$1" -type f -exec sha256sum {} + | sort; }

test_one_finding_for_each_cause_and_twice_changes_nothing() {
  cp -r "$root/tests/formats/campaign-1" old
  mkdir -p old/corpus/bits
  tail_13 old/corpus/bits/a
  tail_13 a.case
  max_nan_tail b.case
  exits 1 oracle triage a.case b.case --backend faulty:tail-13+max-nan-tail --out new
  echo note >new/findings/max-nan-lost-long/notes.txt
  digest old >sources
  exits 1 oracle merge old new --out all
  says '2 findings'
  holds ".hits == $(jq -s 'map(.hits) | add' {old,new}/$finding)" all/$finding
  says note all/findings/max-nan-lost-long/notes.txt
  cmp old/corpus/bits/a all/corpus/bits/a
  digest all >first
  exits 1 oracle merge new old all --out all
  digest all | cmp - first
  digest old | cmp - sources
}

test_the_later_word_stands_and_a_campaign_goes_on_from_a_merge() {
  cp -r "$root/tests/formats/campaign-1" old
  jq '.first_seen = .last_seen | .last_seen = "2001-01-01T00:00:00Z" | del(.last_checked)' \
    "$root/tests/formats/campaign-1/$finding" >old/$finding
  exits 1 oracle merge old --out all
  exits 0 oracle fuzz --out all --time 1 --jobs 1 --target bits --engine libfuzzer
  exits 0 oracle merge old --out all
  holds '.status == "fixed"' all/$finding
  exits 0 oracle merge all --out old
  holds '.status == "fixed"' old/$finding
}

test_what_is_no_campaign_is_refused() {
  mkdir plain
  exits 2 oracle merge plain --out all
  says 'no campaign'
  [[ ! -e all ]] || fail 'it made the folder'
}

test_nothing_counts_twice_by_another_route() {
  cp -r "$root/tests/formats/campaign-1" a
  cp -r a b
  local hits
  hits=$(jq .hits a/$finding)
  exits 1 oracle merge a b --out both
  tail -n 1 out | cut -d ';' -f 1 >total
  exits 1 oracle merge a both --out again
  says "$(cat total)"
  exits 1 oracle merge again --out a
  says "$(cat total)"
  exits 1 oracle merge a --out both
  for folder in both again a; do holds ".hits == 2 * $hits" $folder/$finding; done
}

run_tests
