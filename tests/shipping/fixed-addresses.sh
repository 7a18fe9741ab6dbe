#!/usr/bin/env bash
# Sanitized programs that `oracle` does not start must also run without address randomisation.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"
setarch -R true || exit 77
readonly ADDR_NO_RANDOMIZE=00040000

# Writes a program that only appends its personality to the file `seen`.
write_recorder() {
  mkdir -p "$(dirname "$1")"
  printf '#!/usr/bin/env bash\ncat /proc/self/personality >>%q\n' "$PWD/seen" >"$1"
  chmod +x "$1"
}

ran_with_fixed_addresses() {
  [[ $(sort -u seen) == "$ADDR_NO_RANDOMIZE" ]] || fail "the personalities were: $(cat seen)"
  (($(wc -l <seen) >= $1)) || fail "fewer than $1 programs ran"
}

test_ctest() {
  local sanitizer
  for sanitizer in address thread; do
    printf 'subdirs("%s")\n' "${oracle%/bin/*}/$sanitizer" >CTestTestfile.cmake
    exits 0 ctest --show-only=json-v1
    holds '.tests | length > 0 and all(.command[0] | endswith("/ci/fixed-addresses"))'
  done
}

test_the_bare_engines() {
  cp -r "$root"/{bench,ci} .
  write_recorder bin/afl-fuzz
  local engine
  for engine in libfuzzer afl; do
    write_recorder build/release/libexec/lockstep/$engine/bits
    PATH=$PWD/bin:$PATH exits 0 bench/engine $engine bits 1 run
  done
  ran_with_fixed_addresses 2
}

# With no mutant to try, bench/mutants checks the sound copy and ends in trouble.
test_the_mutants() {
  cp -r "$root"/{CMakeLists.txt,bench,ci} .
  mkdir -p cmake cli contracts corpus examples fuzz lib/fast oracle plugins triage tests bin
  local program
  for program in tests/replay libexec/lockstep/libfuzzer/{graph,broadcast,shapes,bits,folds,windows,motifs}; do
    write_recorder "built/$program"
  done
  printf '#!/usr/bin/env bash\nln -sfn %q build\n' "$PWD/built" >bin/cmake
  chmod +x bin/cmake
  PATH=$PWD/bin:$PATH exits 2 bench/mutants </dev/null
  ran_with_fixed_addresses 7
}

test_a_container_that_forbids_it() {
  mkdir bin
  ln -s /bin/false bin/setarch
  PATH=$PWD/bin:$PATH exits 3 "$root/ci/fixed-addresses" sh -c 'exit 3'
}

run_tests
