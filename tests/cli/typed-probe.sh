#!/usr/bin/env bash
# `oracle probe` finds out in which type a 16-bit kernel adds, and its draft then fits that kernel.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

# Drafts the contract of the 16-bit kernels, after this sed script has changed them.
probe_with() {
  sed "$1" "$root/bench/kernels/narrow.c" >narrow.c
  cc -O2 -shared -fPIC -I"$root/lib/include" -I"$root/bench/kernels" narrow.c -o narrow.so -lm
  exits 0 oracle probe --backend ./narrow.so --time 1 --out drafted.contract
}

accumulates() {
  says "matmul of f16 accumulates in $1" drafted.contract
  says "matmul of bf16 accumulates in $2" drafted.contract
}

test_sums_in_f32_need_no_liberty() {
  probe_with ''
  accumulates 'f32 or wider' 'f32 or wider'
  lacks -accumulator drafted.contract
}

test_lanes_of_16_bits_in_the_dot_product_alone() {
  probe_with 's/BUG == 1)/true)/'
  accumulates f16 bf16
  says 'allow f16-accumulator matmul for f16' drafted.contract
  says 'allow bf16-accumulator matmul for bf16' drafted.contract
  # A lane overflows on the way to a small sum, or rounds every term to zero.
  printf '%s\n' 'lockstep 4' 'x = input f16[16] cycle {40000}' \
    'w = param f16[16] cycle {0} at {0: 1, 1: -1.2, 8: 1}' 'y = matmul x w' >overflow.case
  printf '%s\n' 'lockstep 4' 'x = input f16[256] cycle {1e-4}' 'y = matmul x x' >underflow.case
  exits 2 oracle diff --backend ./narrow.so --contract drafted.contract --json ./*.case
  holds '.failed == 0'
}

test_sums_that_are_rounded_only_between_blocks() {
  probe_with 's/BUG == 2 &&//'
  accumulates f16 bf16
}

test_an_accumulator_of_the_other_type() {
  probe_with 's/BUG == 2 &&//; s/rounded_like(a, sums\[j\])/from_bf16(to_bf16(sums[j]))/'
  accumulates bf16 bf16
}

run_tests
