#!/usr/bin/env bash
# The build script for OSS-Fuzz, in the environment that it would get there.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"
dockerfile=$root/.clusterfuzzlite/Dockerfile

# Does each COPY, as a link, with the given folder for $SRC. Prints the WORKDIR.
lay_out_as_the_dockerfile_says() {
  local instruction first second
  while read -r instruction first second; do
    case $instruction in
      COPY) ln -s "$root/$first" "${second/\$SRC/"$1"}" ;;
      WORKDIR) echo "${first/\$SRC/"$1"}" ;;
    esac
  done <"$dockerfile"
}

test_the_image_has_what_the_build_needs() {
  local package packages
  packages=$(sed -n '/^needs=(/,/^)/s/^ *"\([^:]*\):.*/\1/p' "$root/ci/setup")
  [[ $packages == *libjansson-dev* ]] || fail 'ci/setup lists its packages in another way'
  for package in $packages; do
    # The base image has its own compilers, CMake and engines.
    [[ $package =~ ^(build-essential|cmake|clang|libclang-rt-dev|llvm|afl\+\+)$ ]] ||
      says " $package " "$dockerfile"
  done
  says "base_os_version: $(sed -n 's/^FROM .*://p' "$dockerfile")" "$root/.clusterfuzzlite/project.yaml"
}

test_the_targets_build_and_run_elsewhere() {
  mkdir built work source
  local workdir
  workdir=$(lay_out_as_the_dockerfile_says "$PWD/source")
  local flags='-O1 -fsanitize=address -fsanitize=fuzzer-no-link' program
  exits 0 env -C "$workdir" CC=clang CXX=clang++ CFLAGS="$flags" CXXFLAGS="$flags" \
    LIB_FUZZING_ENGINE=-fsanitize=fuzzer OUT="$PWD/built" WORK="$PWD/work" "$PWD/source/build.sh"
  rm -r work
  mv built moved
  cmake -E tar xf moved/graph_fuzzer_seed_corpus.zip
  for program in "$root"/fuzz/targets/*.c; do
    program=moved/$(basename "$program" .c)_fuzzer
    exits 0 "$root/ci/fixed-addresses" "$program" -runs=300 -max_len=8192 -seed=1 seeds
    says ' cov: '
  done
  exits 0 ldd moved/graph_fuzzer
  says moved/lib/libomp
}

run_tests
