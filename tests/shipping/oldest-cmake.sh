#!/usr/bin/env bash
# Usage: oldest-cmake.sh ORACLE PREFIX
# The oldest supported CMake, which is under PREFIX. To save time it builds only the library.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"
PATH=$2/bin:$PATH

test_it_is_the_version_that_the_project_asks_for() {
  exits 0 cmake --version
  says "version $(sed -n 's/^cmake_minimum_required(VERSION \(.*\))$/\1/p' "$root/CMakeLists.txt")."
}

test_it_reads_the_presets_and_configures_everything() {
  exits 0 cmake -S "$root" --list-presets=all
  exits 0 cmake -S "$root" --preset release -B release
  exits 0 cmake -S "$root" -B address -DCMAKE_C_COMPILER=clang -DLOCKSTEP_SANITIZER=address
  exits 0 cmake -S "$root/tests/shipping/pinned" -B pinned
}

test_it_builds_and_installs_the_library() {
  exits 0 cmake -S "$root" -B library -DLOCKSTEP_TOOLS=OFF
  exits 0 cmake --build library -j 2
  exits 0 cmake --install library --prefix "$PWD/prefix"
  exits 0 ls prefix/lib*/liblockstep.so prefix/lib*/cmake/Lockstep/LockstepConfig.cmake
}

test_it_builds_a_plugin_with_the_installed_package() {
  exits 0 cmake --install "${oracle%/bin/*}" --prefix "$PWD/prefix"
  exits 0 cmake -S "$root/examples/plugin" -B plugin -DCMAKE_PREFIX_PATH="$PWD/prefix"
  exits 0 cmake --build plugin
  says tutorial.libfuzzer.so
}

run_tests
