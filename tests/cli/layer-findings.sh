#!/usr/bin/env bash
# What the reducer makes of each planted fault in a layer, from a case of ordinary size.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

# Each line has a fault, its signature, the most cells of its reproducer, and the nodes of a case.
test_each_fault_is_made_small_and_names_what_it_needs() {
  local fault signature cells nodes
  while IFS='|' read -r fault signature cells nodes; do
    printf 'lockstep 5\n%s\n' "${nodes//; /$'\n'}" >a.case
    exits 0 oracle diff --sanitizer none a.case
    rm -rf dir
    exits 1 oracle triage --backend "faulty:$fault" --sanitizer none a.case --out dir
    holds ".signature == \"faulty: $signature\" and .op_nodes == 1 and .cells <= $cells" dir/findings/*/finding.json
  done <<'END'
conv-pad-order|conv: wrong-value: rank-4 fused pads|2|x = input [2,4,6,7] uniform 1; w = param [6,2,3,3] uniform 2; y = conv x w groups=2 stride=[2,1] pads=[1,2,0,1]
conv-dilated-border|conv: wrong-value: fused dilation pads|4|x = input [1,3,9] uniform 1; w = param [2,3,4] uniform 2; b = param [2] iota; y = conv x w b dilation=[2] pads=[4,4]
conv-channel-tail|conv: wrong-value: long fused|34|x = input [1,21,4,4] uniform 1; w = param [3,21,3,3] uniform 2; y = conv x w pads=[1,1,1,1]
depthwise-edge|conv: wrong-value: rank-4 fused groups pads stride|18|x = input [2,5,7,7] uniform 1; w = param [5,1,3,3] uniform 2; y = conv x w groups=5 stride=[2,2] pads=[1,1,1,1]
conv-output-pads|conv: wrong-value: fused output_pads pads stride transposed|4|x = input [1,2,5] uniform 1; w = param [2,3,3] uniform 2; y = conv x w transposed=1 stride=[2] pads=[1,1] output_pads=[1]
avg-pool-overhang|avg_pool: wrong-value: fused ceil count_pads stride|2|x = input [1,2,6,6] uniform 1; y = avg_pool x window=[3,3] stride=[2,2] ceil=1 count_pads=1
avg-pool-overhang|avg_pool: wrong-value: fused ceil count_pads stride|1|x = input [1,1,1] {1}; y = avg_pool x window=[4] stride=[2] pads=[0,2] ceil=1 count_pads=1
max-pool-zero-pad|max_pool: wrong-value: fused pads|1|x = input [1,2,5] range=[-9,-1] uniform 1; y = max_pool x window=[2] dilation=[2] pads=[0,2]
resize-rounded-ratio|resize: wrong-value: long fused asymmetric|32|x = input [1,2,3,28] uniform 1; y = resize x sizes=[6,32] coordinates=asymmetric
reflect-repeats-edge|pad: wrong-value: reflect|3|x = input [2,5,6] uniform 1; y = pad x pads=[0,2,1,0,3,1] mode=reflect
gather-negative|gather: wrong-value: elements negative-index|2|x = input [3,7] uniform 1; i = param i64[3,2] cycle {1, -2, 5}; y = gather x i axis=1 elements=1
scatter-add-lanes|scatter: wrong-value: long add repeated-index|8|x = input [2,5] uniform 1; i = param i64[2,11] cycle {0, 3, 4}; u = param [2,11] uniform 2; y = scatter x i u axis=1 add=1
argmax-lane-tie|argmax: wrong-value: long tie|24|x = input [2,40] uniform 1 at {5: 2, 9: 2}; y = argmax x axis=1
layer-norm-one-pass|layer_norm: wrong-value: fused|3|x = input [3,9] range=[8190,8200] uniform 1; w = param [9] uniform 2; y = layer_norm x w
rms-norm-eps|rms_norm: wrong-value: fused|1|x = input [3,9] range=[0,0.001] uniform 1; w = param [9] uniform 2; y = rms_norm x w
causal-offset|attention: wrong-value: fused causal|2|q = input [2,3,4] uniform 1; k = param [2,5,4] uniform 2; y = attention q k k causal=1
heads-in-turn|attention: wrong-value: rank-3 fused grouped-heads|4|q = input [1,6,3,4] uniform 1; k = param [1,2,5,4] uniform 2; y = attention q k k
stale-tile|attention: wrong-value: long fused|33|q = input [2,3,4] uniform 1; k = param [2,40,4] iota; v = param [2,40,3] uniform 3; y = attention q k v
shut-row|attention: wrong-value: fused bool mask masked-row safe|1|q = input [2,2,4] uniform 1; k = param [2,3,4] uniform 2; m = param bool[2,3] {1, 0, 1, 0, 0, 0}; y = attention q k k m safe=1
rope-tail|rope: wrong-value: long fused interleaved|10|x = input [2,3,14] uniform 1; c = param [3,7] uniform 2; y = rope x c c interleaved=1
ignore-zero|cross_entropy: wrong-value: rank-3 fused|2|x = input [2,4,3,3] uniform 1; t = param i64[2,3,3] cycle {1, 0, 3}; y = cross_entropy x t
END
}

run_tests
