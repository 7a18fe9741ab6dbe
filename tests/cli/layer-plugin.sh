#!/usr/bin/env bash
# Plugins that take the ops of whole models: what they are handed, and what they can declare.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

build() { cc -O1 -shared -fPIC -I"$root/lib/include" "$root/tests/cli/layer_plugin.c" -o layers.so -lm; }
check() { oracle diff --backend ./layers.so --sanitizer none "$@"; }
layer_case() { printf '%s\n' 'lockstep 5' "${@:2}" >"$1"; }

# Each line has a node, its parents as bits x cells, the resolved fields that are not 0, and the
# written attributes in the order of their keys.
test_each_op_is_handed_over_whole() {
  build
  local node parents fields attrs seen
  while IFS='|' read -r node parents fields attrs; do
    layer_case a.case 'x = input [1,4,6] uniform 1' 'w = param [4,2,3] uniform 2' 'c = param [4] {1, 2, 3, 4}' \
      'h = param [3] uniform 3' 's = param [] {2}' 'i = param i64[1,1,6] cycle {0, 3}' \
      'u = param [1,1,6] iota' 't = param i32[1,6] cycle {1}' 'm = param bool[4] cycle {1}' "y = $node"
    rm -f seen
    SEEN=$PWD/seen exits 2 check a.case
    seen=$(head -n 1 seen | sed -E 's/^[0-9]+ parents: //; s/ (axis|start|step|length)=0//g; s/ scale=0 / /; s/ attrs://')
    [[ $seen == "$parents${fields:+ $fields}${attrs:+ $attrs}" ]] || fail "$node is handed over as $seen"
  done <<'END'
erf x|32x24
sin x|32x24
cos x|32x24
pow x s|32x24 32x1
gather x i axis=-2 elements=1|32x24 64x6|axis=1|-2 1
scatter x i u axis=1 add=1|32x24 64x6 32x6|axis=1|1 1
pad x s pads=[0,1,2,0,3,-1]|32x24 32x1||0,1,2,0,3,-1
pad x pads=[0,0,2,0,0,1] mode=wrap|32x24||0,0,2,0,0,1 3
windows x window=[2,3] dilation=[1,2]|32x24||2,3 1,2
argmax x axis=-1 keep=1|32x24|axis=2|-1 1
argmin x axis=1|32x24|axis=1|1
cumsum x axis=-2|32x24|axis=1|-2
conv x w c stride=[3] dilation=[2] pads=[1,4] groups=2|32x24 32x24 32x4||3 2 1,4 2
conv x w stride=[3] output_pads=[2] transposed=1|32x24 32x24||3 2 1
max_pool x window=[3] stride=[2] ceil=1|32x24||3 2 1
avg_pool x window=[3] pads=[1,0] count_pads=1|32x24||3 1,0 1
resize x sizes=[9] linear=1 coordinates=align_corners|32x24||9 1 2
layer_norm x s s eps=0.5|32x24 32x1 32x1|axis=2|0.5
rms_norm x axis=-2|32x24|axis=1|-2
batch_norm x c c c c|32x24 32x4 32x4 32x4 32x4
group_norm x c groups=2|32x24 32x4||2
gelu x approximate=1|32x24||1
clip x s s|32x24 32x1 32x1
prelu x s|32x24 32x1
elu x alpha=3|32x24||3
softplus x|32x24
hard_sigmoid x alpha=0.25 beta=2|32x24||0.25 2
hard_swish x|32x24
rsqrt x|32x24
attention x x x m causal=1|32x24 32x24 32x24 8x4|scale=0.408248|1
attention x x x scale=2|32x24 32x24 32x24|scale=2|2
rope x h h interleaved=1|32x24 32x3 32x3||1
cross_entropy x t ignore=-100|32x24 32x6||-100
update x s axis=-1 start=-2 step=-3|32x24 32x1|axis=2 start=4 step=-3 length=2|-1 -2 -3
update x s axis=1 step=9|32x24 32x1|axis=1 step=1 length=1|1 9
update x s axis=1 start=4|32x24 32x1|axis=1 step=1|1 4
END
}

write_cases() {
  layer_case pads-after.case 'x = input [2,3,9] uniform 1' 'w = param [4,3,3] uniform 2' 'b = param [4] uniform 3' \
    'y = conv x w b stride=[2] dilation=[2] pads=[2,1] groups=1 transposed=0'
  layer_case clamps-index.case 'x = input [3,7] uniform 1' 'i = param i64[2,3] {1, 6, 0, -2, 2, 2}' \
    'y = gather x i axis=1'
  layer_case last-tie.case 'x = input [3,9] iota at {4: 8}' 'y = argmax x axis=-1'
  layer_case rough.case 'x = input [3,9] uniform 1' 'y = elu x alpha=2'
}

test_sound_kernels_pass_and_a_fault_names_what_it_needs() {
  build
  write_cases
  exits 0 check --json ./*.case
  holds '.passed == 4'
  local fault signature
  while IFS='|' read -r fault signature; do
    FAULT=$fault exits 1 oracle triage --backend ./layers.so --sanitizer none "$fault.case" --out "$fault"
    holds ".signature == \"layers: $signature\" and .op_nodes == 1 and .cells <= 2" "$fault"/findings/*/finding.json
  done <<'END'
pads-after|conv: wrong-value: fused pads
clamps-index|gather: wrong-value: negative-index
last-tie|argmax: wrong-value: tie
rough|elu: wrong-value: fused
END
}

test_what_a_kernel_lacks_is_left_out() {
  build
  local node lack
  while IFS='|' read -r node lack; do
    layer_case a.case 'x = input [1,2,2] iota' 'w = param [2,1,1] iota' 'f = param [1,1,2,2] iota' \
      'i = param i32[1,1,1] {0}' "y = $node"
    exits 2 check a.case
    says "it does not take $lack"
  done <<'END'
conv x w groups=2|groups
conv x w transposed=1|transposed
conv f f|that rank
gather x i axis=2 elements=1|elements
gather x i axis=0|those axes
END
}

test_a_kernel_never_gets_a_bad_index() {
  build
  layer_case a.case 'x = input [3] iota' 'i = param i32[1] {3}' 'y = gather x i axis=0' 'expect error bad-index'
  check --json a.case >out || true
  holds '.failed == 0 and (.cases[0].outcome | IN("ok", "declined"))'
}

test_the_probe_measures_an_activation() {
  build
  exits 0 oracle probe --backend ./layers.so --time 2 --out sound.contract
  FAULT=rough exits 0 oracle probe --backend ./layers.so --time 2 --out rough.contract
  write_cases
  FAULT=rough exits 0 check --contract rough.contract rough.case
  FAULT=rough exits 1 check --contract sound.contract rough.case
  exits 0 check --contract sound.contract ./*.case
}

run_tests
