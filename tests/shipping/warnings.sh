#!/usr/bin/env bash
# A compiler's warning stops the build of ci/test, and no user's.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"

builds_with_status() {
  exits 0 cmake --preset "$2" -DLOCKSTEP_TOOLS=OFF "${@:3}"
  exits "$1" make -C "build/$2/lib" tensor/warning.o
  says unused-variable
}

test_only_the_option_makes_a_warning_an_error() {
  cp -r "$root"/{CMakeLists.txt,CMakePresets.json,LICENSE,cmake,lib} .
  echo 'static int unused;' >lib/tensor/warning.c
  local preset
  for preset in release clang; do
    builds_with_status 2 $preset -DLOCKSTEP_WERROR=ON
    builds_with_status 0 $preset
  done
}

run_tests
