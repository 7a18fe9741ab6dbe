# shellcheck shell=bash
# Sourced by each command-line test, which gets the `oracle` to test as its argument, defines
# test_* functions and ends with run_tests. Each function runs in an empty folder of its own.
# The variables ONLY and EXCEPT may hold a regular expression that picks functions by name.
set -euo pipefail
oracle=$(realpath "$1")
# shellcheck disable=SC2034
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")

oracle() { "$oracle" "$@"; }

fail() {
  echo "${BASH_SOURCE[-2]}: $*"
  [[ ! -f out ]] || cat out
  exit 1
}

# Ends a test that this machine cannot run. The others still run, and ctest reports a skip.
readonly SKIPPED=77
skip() {
  echo "Skipped in ${0##*/}: $*"
  exit $SKIPPED
}

# Runs a command, which must exit with the given status, and keeps all it prints in `out`.
exits() {
  local wanted=$1 status=0
  shift
  "$@" >out 2>&1 || status=$?
  ((status == wanted)) || fail "exit $status, not $wanted: $*"
}

says() { grep -qF -- "$1" "${2:-out}" || fail "${2:-the output} lacks: $1 ${2:+$(head -c 2000 "$2")}"; }
lacks() { ! grep -qF -- "$1" "${2:-out}" || fail "${2:-the output} holds: $1"; }
holds() { jq -e "$1" "${2:-out}" >/dev/null || fail "not true of ${2:-the output}: $1"; }

# Writes a case from its statements.
make_case() {
  local file=$1
  shift
  printf '%s\n' 'lockstep 1' "$@" >"$file"
}

# A campaign in the background, which a test watches until something is true of its folder `dir`.
start() {
  "$oracle" fuzz "$@" >log 2>&1 &
  campaign=$!
  trap 'kill -9 "$campaign" 2>/dev/null || true' EXIT
}

await() {
  local i
  for ((i = 0; i < 2400; i++)); do
    ! "$@" &>/dev/null || return 0
    sleep 0.05
  done
  fail "never came true: $* $(cat log)"
}

found() { compgen -G "dir/findings/$1/finding.json"; }

descendants() { pgrep -P "$1" | while read -r pid; do echo "$pid" && descendants "$pid"; done || true; }
are_gone() { ! ps -o stat= -p "$1" | grep -qv Z; }

stop() {
  kill "$campaign"
  exits "$1" wait "$campaign"
}

# The lines between a pair of fences in a page of the docs: the first pair, or the one given.
doc_block() { awk -v n="${2:-1}" '/^```/ { fences++; next } fences == 2 * n - 1' "$root/docs/$1"; }

# Usage: doc_block_with PAGE TEXT
# The same for the first pair that holds this text. The README is ../README.md.
doc_block_with() {
  awk -v text="$2" '
    !/^```/ { block = block $0 "\n"; next }
    fences++ % 2 && index(block, text) { printf "%s", block; found = 1; exit }
    { block = "" }
    END { exit !found }' "$root/docs/$1"
}

run_tests() {
  local names name status result=0
  names=$(compgen -A function test_ | grep -E -- "${ONLY:-.}" | grep -vE -- "${EXCEPT:-^$}") ||
    fail 'there is no test to run'
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  for name in $names; do
    echo "$name"
    mkdir "$scratch/$name"
    # An `||` after the subshell would switch off `set -e` inside it.
    set +e
    (
      set -e
      cd "$scratch/$name"
      "$name"
    )
    status=$?
    set -e
    ((status == 0 || status == SKIPPED)) || exit "$status"
    ((status == 0)) || result=$SKIPPED
  done
  return "$result"
}

# Loads a page of the current folder in headless Chromium, and saves its DOM as `dom`.
dump_dom() {
  local as_root=()
  ((EUID != 0)) || as_root=(--no-sandbox)
  chromium --headless --disable-gpu --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --user-data-dir="$PWD/profile" "${as_root[@]}" \
    --dump-dom "$PWD/$1" >dom 2>browser.log
}

# Cases that fail on the faulty backend of the same name.
tail_13() { make_case "$1" 'x = input [3,15] uniform 1' "y = ${2:-exp} x" 'z = sum y'; }
max_nan_tail() { make_case "$1" 'x = input [20] iota' 'b = param [] {nan}' 'y = max x b'; }
over_read() { make_case "$1" 'x = input [7] iota' 'y = log x'; }
crash() { make_case "$1" 'x = input [2] iota' 'y = broadcast_to x shape=[1,1,1,1,1,1,1,2]'; }
hang() { make_case "$1" 'x = input [2147483648,0] {}' 'y = concat x axis=1'; }
