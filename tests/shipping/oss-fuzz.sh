#!/usr/bin/env bash
# The build script for OSS-Fuzz, in the environment that it would get there.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"

test_the_targets_build_and_run_elsewhere() {
  mkdir built work
  local flags='-O1 -fsanitize=address -fsanitize=fuzzer-no-link' program
  exits 0 env -C "$root" CC=clang CXX=clang++ CFLAGS="$flags" CXXFLAGS="$flags" \
    LIB_FUZZING_ENGINE=-fsanitize=fuzzer OUT="$PWD/built" WORK="$PWD/work" .clusterfuzzlite/build.sh
  rm -r work
  mv built moved
  cmake -E tar xf moved/graph_fuzzer_seed_corpus.zip
  for program in "$root"/fuzz/targets/*.c; do
    program=moved/$(basename "$program" .c)_fuzzer
    exits 0 "$program" -runs=300 -max_len=8192 -seed=1 seeds
    says ' cov: '
  done
  exits 0 ldd moved/graph_fuzzer
  says moved/lib/libomp
}

run_tests
