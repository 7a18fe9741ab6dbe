#!/usr/bin/env bash
# The pinned corpus on other CPUs, and under flags that would change the arithmetic.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"
export OMP_WAIT_POLICY=passive KMP_BLOCKTIME=0

build() {
  exits 0 cmake -S "$root/tests/shipping/pinned" -B . "$@"
  exits 0 cmake --build . -j 2
}

test_aarch64_with_neon() {
  build -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_C_FLAGS='-O2 -Wall -Wextra -Wno-missing-field-initializers -Werror'
  exits 0 aarch64-linux-gnu-objdump -d lockstep/lib/liblockstep.a
  grep -q 'fmla.*\.4s' out || fail 'the kernels do not use NEON'
  exits 0 qemu-aarch64 -L /usr/aarch64-linux-gnu ./pinned "$root/corpus" "$root/examples/training-step.case"
}

test_x86_without_avx() {
  [[ $(uname -m) == x86_64 ]] || skip "this is no x86-64 machine"
  exits 0 qemu-x86_64 -cpu Nehalem "${oracle%/bin/*}/tests/replay" "$root/corpus"
}

test_fast_math_is_overridden() {
  local compiler
  for compiler in gcc clang; do
    mkdir $compiler
    (
      cd $compiler
      build -DCMAKE_C_COMPILER=$compiler -DCMAKE_C_FLAGS='-O1 -ffast-math -ffp-contract=fast -march=native' \
        -DCMAKE_EXE_LINKER_FLAGS=-fno-fast-math
      exits 0 ./pinned "$root/corpus"
    )
  done
}

test_other_builds_with_such_flags_are_refused() {
  local flags
  for flags in -ffast-math -ffinite-math-only -fno-signed-zeros -ffp-contract=fast '-std=gnu11 -march=native'; do
    [[ $flags != *native ]] || grep -qw fma /proc/cpuinfo || continue
    # shellcheck disable=SC2086
    exits 1 gcc -std=c11 $flags -fsyntax-only -I"$root" -I"$root/lib/include" "$root/lib/fast/kernels/kernels.c"
    says 'Lockstep needs'
  done
}

run_tests
