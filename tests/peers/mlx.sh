#!/usr/bin/env bash
# Usage: mlx.sh ORACLE PREFIX COMPILER_PREFIX
# The adapter for MLX, against the real library.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"
export LOCKSTEP_PYTHON=$2/bin/python PEER=mlx
readonly compilers=$3/bin found=$root/corpus/found/mlx logged=$root/tests/peers/logged_adapter.py

test_every_op_and_its_own_autodiff_agree_on_ordinary_data() {
  local cases=("$root"/tests/peers/{plain,rest,composites,gradients}.case)
  exits 0 oracle diff --backend "$logged" --json "${cases[@]}"
  holds '.passed == 4 and .judged_cells > 10 * .unjudged_cells'
  says 'mx.vjp(' calls.txt
  exits 1 oracle diff --backend mlx --contract strict "${cases[0]}"
}

test_each_attribute_agrees_on_its_own_function() {
  local function
  "$LOCKSTEP_PYTHON" -B "$root/tests/peers/attribute_cases.py" 12
  oracle diff --backend "$logged" --json ./*.case "$root/examples/mlx/rope.case" >out || true
  # These meet bugs of corpus/found.
  holds '.passed >= 28 and [.cases[] | select(.status == 1) | .path[2:-5]] == ["argmax", "argmin", "erf", "resize"]'
  for function in mx.fast.{layer_norm,rms_norm,scaled_dot_product_attention,rope} mx.{addmm,conv_general} \
    nn.{silu,gelu,prelu,elu,softplus,hardswish,GroupNorm,Upsample,losses.cross_entropy}; do
    says "$function(" calls.txt
  done
}

test_types_and_strides_cross_unchanged() {
  local type
  for type in f16 bf16 i8 u8 i32 i64 bool; do
    printf '%s\n' 'lockstep 6' "x = input ${type}[3,2,5] iota order=[2,0,1] pad=1" 'y = flatten x' \
      'z = cast x type=f32' 'output y z' >$type.case
  done
  exits 0 oracle diff --backend mlx --contract strict --json ./*.case
  holds '.passed == 7'
}

test_what_it_lacks_is_declined_and_is_no_pass() {
  make_case a.case 'x = input [0] {}' 'y = reduce_max x'
  exits 2 oracle diff --backend mlx a.case
  says 'MLX takes no extreme'
}

test_a_finding_shows_without_lockstep() {
  exits 1 oracle triage --backend mlx "$found/bf16-sum-stops-at-256.case" --out dir
  exits 1 "$LOCKSTEP_PYTHON" -I dir/findings/*/repro.py
  says wrong
  lacks Traceback
}

test_only_the_option_compiles() {
  local case=$found/compiled/constant-loses-a-digit.case
  export TMPDIR=$PWD PATH=$compilers:$PATH
  exits 0 oracle diff --backend mlx "$case"
  exits 1 oracle diff --backend mlx:compile=1 "$case"
  says 'off by 2 ulp'
}

test_a_compiler_that_cannot_run_is_no_pass_and_no_finding() {
  printf '%s\n' '#!/bin/sh' 'exit 1' >g++
  chmod +x g++
  TMPDIR=$PWD PATH=$PWD:$PATH exits 2 oracle diff --backend mlx:compile=1 "$root/tests/peers/plain.case"
  says 'needs a g++'
  MLX_DISABLE_COMPILE=1 exits 2 oracle diff --backend mlx:compile=1 "$root/tests/peers/plain.case"
  says 'is switched off'
}

test_it_can_be_timed() {
  exits 0 oracle bench --backend mlx --time 10ms --json "$root/tests/peers/plain.case"
  holds '.median_us > 0'
}

run_tests
