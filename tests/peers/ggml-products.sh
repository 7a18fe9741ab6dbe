#!/usr/bin/env bash
# Usage: ggml-products.sh ORACLE PREFIX
# ggml's layers and its narrow types: sound as they are, and caught with a fault.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"
peers=$(realpath "$2")

test_its_ops_agree_in_16_bits() {
  local type
  for type in f16 bf16; do
    sed "s/\bf16\b/$type/" "$root/tests/peers/ggml-16-bit.case" >$type.case
  done
  exits 0 oracle diff --backend ggml --json f16.case bf16.case
  holds '.passed == 2 and .judged_cells > 10 * .unjudged_cells'
  printf '%s\n' 'lockstep 4' 'x = input f16[3] iota' 'y = softmax x axis=0' >softmax.case
  exits 2 oracle diff --backend ggml softmax.case
  says 'softmax: it does not take f16'
}

test_its_layers_agree() {
  exits 0 oracle diff --backend ggml --json "$root/tests/peers/ggml-layers.case"
  holds '.passed == 1 and .unjudged_cells == 0 and .resolution < 1e-4'
  exits 0 oracle diff --backend ggml-rope --json "$root/examples/ggml/rope.case"
  holds '.passed == 1 and .unjudged_cells == 0 and .resolution < 1e-4'
}

# A kernel that followed the steps would need none of these lines.
test_its_own_fused_kernels_run() {
  local op
  for op in softplus hard_sigmoid hard_swish resize; do
    grep -v "^bound $op" "$root/contracts/ggml.contract" >less.contract
    exits 1 oracle diff --backend ggml --contract less.contract --sanitizer none "$root/tests/peers/ggml-layers.case"
  done
}

test_an_update_replaces_just_its_slice() {
  printf '%s\n' 'lockstep 5' 'x = input [3,2] iota' 'u = param [] {9}' 'one = update x u axis=0 step=7' \
    'last = update x u axis=1 stop=-3 step=-5' 'output one last' >a.case
  exits 0 oracle diff --backend ggml a.case
}

test_each_product_is_clean() {
  local type
  for type in f16 bf16 q8_0 q4_0; do
    exits 0 oracle diff --backend ggml-$type --json "$root/examples/ggml/$type.case"
    holds '.passed == 1 and .unjudged_cells == 0 and .resolution < 1e-4'
    exits 0 oracle fuzz --backend ggml-$type --time 4 --jobs 1 --engine libfuzzer --seed 1 --out $type
    holds '.cases > 10 * .declined' $type/campaign.json
  done
}

# 2.5 is a tie, which ggml may round either way. 2.501 is none.
test_a_tie_passes_and_a_near_tie_needs_no_bound() {
  sed 's/^x = .*/x = input [rows,width] cycle {127, 2.5}/' "$root/examples/ggml/q8_0.case" >tie.case
  sed 's/2\.5/2.501/' tie.case >near.case
  exits 0 oracle diff --backend ggml-q8_0 tie.case
  grep -v '^bound' "$root/contracts/ggml-quantised.contract" >exact.contract
  exits 0 oracle diff --backend ggml-q8_0 --contract exact.contract near.case
}

# Builds a copy of one product's plugin with a sed script applied, and fuzzes it until it is caught.
is_caught() {
  local type=$1 contract=$2
  sed "$3" "$root/plugins/ggml/product.c" >copy.c
  ! cmp -s copy.c "$root/plugins/ggml/product.c" || fail "$3 changes nothing"
  { od -An -v -tu1 "$root/examples/ggml/$type.case" | sed -E 's/[0-9]+/&,/g' && echo 0; } >graph.inc
  cc -shared -fPIC -O1 -I. -I"$root" -I"$root/lib/include" -idirafter "$peers/include" \
    -DWEIGHTS="GGML_TYPE_${type^^}" copy.c "$root/plugins/ggml/compute.c" -o copy.so \
    "$peers"/lib/libggml-{cpu,base}.so -Wl,-rpath,"$peers/lib"
  start --backend ./copy.so --contract "$contract" --time 1h --jobs 1 --engine libfuzzer --seed 1 --out dir
  await found 'ggml-*'
  stop 1
}

test_a_lost_least_weight() {
  is_caught q4_0 ggml-quantised 's/(numbers\[i\] + Q4/((numbers[i] < -7 ? -7 : numbers[i]) + Q4/'
}

test_a_flushed_scale() {
  is_caught q8_0 ggml-quantised 's/scales\[i\],/scales[i] \& 0x7c00 ? scales[i] : 0,/'
}

# The copy cuts the activations to bf16 before ggml can round them.
test_truncated_activations() {
  is_caught bf16 ggml '/tensor activations =/a\
    static uint32_t cut[1 << 26];\
    for (int64_t i = 0; i < ggml_nelements(activations); i++) {\
        uint32_t word = ((uint32_t *)activations->data)[i];\
        cut[i] = word << 1 > 0xff000000 ? word : word & 0xffff0000;\
    }\
    activations->data = cut;'
}

run_tests
