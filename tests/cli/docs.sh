#!/usr/bin/env bash
# The examples in the docs.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

test_the_case() {
  doc_block cases.md >a.case
  exits 0 oracle diff a.case
}

test_the_typed_cases() {
  doc_block cases.md 2 >a.case
  doc_block_with ops.md 'lockstep 4' >b.case
  doc_block_with contracts.md 'contract 3' >a.contract
  says 'for f16' a.contract
  exits 0 oracle diff a.case b.case --contract a.contract
}

test_the_gradients() {
  doc_block cases.md 3 >a.case
  says gradient a.case
  exits 0 oracle diff a.case
}

test_the_spellings_reduce_to_the_plainest_that_fails() {
  doc_block_with cases.md 'lockstep 7' >a.case
  exits 0 oracle diff a.case
  exits 0 oracle reduce a.case --check 'grep -qE "as=(int|float)"' --out b.case
  says as=float b.case
  lacks dynamic b.case
  lacks in_place b.case
}

test_the_contract() {
  doc_block_with contracts.md 'contract 1' >a.contract
  make_case a.case 'x = input [9] iota' 'y = exp x'
  exits 0 oracle diff a.case --contract a.contract
}

test_the_training_step_under_any_schedule() {
  local schedule
  for schedule in 'threads=1' 'threads=2 grain=1000' 'threads=7 grain=97'; do
    { cat "$root/examples/training-step.case" && echo "schedule $schedule"; } >a.case
    exits 0 oracle diff a.case --sanitizer none
  done
}

test_the_program() {
  doc_block_with install.md 'int main' >example.c
  cc example.c -I"$root/lib/include" "${oracle%/*}/../lib/liblockstep.a" -fopenmp -lm
  [[ $(./a.out) == 30 ]] || fail 'it prints something else'
}

test_the_exact_sum() {
  doc_block ops.md >a.case
  exits 0 oracle eval a.case
  says 'y [] {1}'
}

# The anchor that GitHub gives each heading of a page.
anchors() {
  awk '/^```/ { code = !code } !code && sub(/^#+ /, "") { print tolower($0) }' "$1" |
    tr ' ' - | tr -cd 'a-z0-9_\n-'
}

test_each_link_leads_somewhere() {
  local page link target
  for page in "$root"/README.md "$root"/docs/*.md; do
    while read -r link; do
      target=${page%/*}/${link%%#*}
      [[ $link != '#'* ]] || target=$page
      [[ -e $target ]] || echo "$page: no file for $link"
      [[ $link != *'#'* ]] || grep -qxF -- "${link#*#}" <(anchors "$target") ||
        echo "$page: no heading for $link"
    done < <(grep -oP '(\]\(|src=")\K(?!https:)[^)"]+' "$page")
  done >out
  [[ ! -s out ]] || fail 'these links are broken:'
}

run_tests
