#!/usr/bin/env bash
# Usage: backend.sh ORACLE PREFIX BACKEND
# One built-in backend against its real library.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"
export LOCKSTEP_PYTHON=$2/bin/python
peer=$3

test_every_op_agrees_on_ordinary_data() {
  export TORCHINDUCTOR_CACHE_DIR=$PWD/cache
  local cases=("$root/tests/peers/plain.case")
  [[ $peer == ggml ]] || cases+=("$root"/tests/peers/{rest,composites}.case)
  [[ $peer == ggml || $peer == onnxruntime ]] || cases+=("$root/examples/training-step.case")
  exits 0 oracle diff --backend "$peer" --json "${cases[@]}"
  holds '.declined == 0 and .judged_cells > 10 * .unjudged_cells'
  exits 1 oracle diff --backend "$peer" --contract strict "${cases[@]}"
}

test_it_can_be_timed() {
  [[ $peer != torch-compile ]] || return 0 # the test above has waited for it long enough
  exits 0 oracle bench --backend "$peer" --time 10ms --json "$root/tests/peers/plain.case"
  holds ".backend == \"$peer\" and .median_us > 0"
}

passes() { "$LOCKSTEP_PYTHON" -I "$1" >out 2>&1; }

# A case's name ends with the liberty that excuses it, if one does.
test_what_was_found_is_there_and_shows_without_lockstep() {
  local case options findings finding
  # Inductor takes minutes to reduce a case, so found.sh runs its cases, and reports.sh reduces two.
  [[ $peer != torch-compile ]] || return 0
  shopt -s nullglob
  # With AVX512-FP16, PyTorch leaves f16 to oneDNN, and a bug of its own kernels does not show.
  export ONEDNN_MAX_CPU_ISA=AVX512_CORE_BF16
  for case in "$root/corpus/found/$peer"/*.case; do
    options=(--backend "$peer")
    if [[ $case =~ without-(.*)\.case ]]; then
      # The liberty may leave nothing to judge, as for the logarithm of a subnormal.
      oracle diff "${options[@]}" --json "$case" >out || true
      holds '.cases[0].outcome | IN("ok", "unjudged")'
      options+=(--without "${BASH_REMATCH[1]}")
    fi
    rm -rf dir
    exits 1 oracle triage "${options[@]}" "$case" --out dir
    [[ -f $root/adapters/${peer//-/_}_adapter.py ]] || continue # a plugin writes no script
    # The reducer may meet a second bug on its way.
    findings=(dir/findings/*/)
    ((${#findings[@]} > 0)) || fail "no finding for $case"
    for finding in "${findings[@]}"; do
      [[ -f $finding/repro.py ]] || fail "no script for $case"
      # What an unwritten cell holds may be right by chance.
      ! { passes "$finding/repro.py" && passes "$finding/repro.py"; } || fail "the script of $case passes"
      [[ -s $finding/repro.log ]] || fail "the script of $case was not seen to fail"
      lacks NameError
      lacks SyntaxError
    done
  done
}

readonly torch_kernels=(F.{silu,gelu,prelu,elu,softplus,hardsigmoid,hardswish,interpolate,cross_entropy}
  F.{conv2d,conv_transpose1d,max_pool2d,avg_pool1d,scaled_dot_product_attention}
  F.{layer,rms,batch}_norm torch.{group_norm,clamp,rsqrt})
declare -rA kernels=(
  [numpy]='np.clip np.pad np.take np.add.at'
  [torch]=${torch_kernels[*]}
  [torch-compile]=${torch_kernels[*]}
  [jax]=$(echo jax.nn.{silu,gelu,elu,softplus,hard_sigmoid,hard_swish,standardize,dot_product_attention} \
    jax.lax.{conv_general_dilated,reduce_window,rsqrt} jax.image.resize)
  [onnxruntime]=$(echo Conv ConvTranspose MaxPool AveragePool Resize Attention RotaryEmbedding \
    {Layer,RMS,Group,Batch}Normalization SoftmaxCrossEntropyLoss Gelu PRelu Elu Softplus Clip \
    HardSigmoid HardSwish)
)
# These meet bugs of corpus/found.
declare -rA cases_with_bugs=(
  [onnxruntime]='"argmax.case", "argmin.case", "attention.case"'
  [jax]='"erf.case"'
)

if [[ -v kernels[$peer] ]]; then
  test_each_attribute_agrees_on_the_runtimes_own_kernel() {
    export TORCHINDUCTOR_CACHE_DIR=$PWD/cache PEER=$peer
    local kernel options=()
    # Inductor takes seconds for each op, and gets the calls that PyTorch does.
    [[ $peer != torch-compile ]] || options=(backend=aot_eager)
    "$LOCKSTEP_PYTHON" -B "$root/tests/peers/attribute_cases.py" 12
    oracle diff --backend "$root/tests/peers/logged_adapter.py${options[*]/#/:}" --json ./*.case >out || true
    holds ".passed >= 27 and [.cases[] | select(.status == 1) | .path[2:]] - [${cases_with_bugs[$peer]:-}] == []"
    for kernel in ${kernels[$peer]}; do says "$kernel(" calls.txt; done
  }
fi

declare -rA spelled_on=(
  [torch]='torch bf16 i32'
  [torch-compile]='torch-compile:backend=aot_eager'
  [onnxruntime]='onnxruntime f16 i64'
  [jax]='jax bf16'
)

if [[ -v spelled_on[$peer] ]]; then
  test_each_spelling_is_another_call_that_means_the_same() {
    local arguments
    read -ra arguments <<<"${spelled_on[$peer]}"
    exits 0 "$LOCKSTEP_PYTHON" -B "$root/tests/peers/spellings.py" "$oracle" "${arguments[@]}"
    exits 0 oracle diff --backend "${arguments[0]}" "$root/tests/peers/aliases.case"
  }
fi

if [[ $peer == torch ]]; then
  test_the_composites_mean_what_they_do_in_float64() {
    exits 0 "$LOCKSTEP_PYTHON" -B "$root/tests/peers/float64.py" "$oracle" 300
  }
fi

if [[ $peer == torch-compile || $peer == jax ]]; then
  test_a_compiler_that_is_switched_off_is_no_pass() {
    TORCHDYNAMO_DISABLE=1 JAX_DISABLE_JIT=1 exits 2 oracle diff --backend "$peer" "$root/tests/peers/plain.case"
    says 'is switched off'
  }
fi

# Something that the runtime does with these ops, as a group and a name of its features.
declare -rA features=(
  [torch-compile]='.["kernel has"] | has("a vector of float")'
  [jax]='.["loop fusion, holding"] | has("add")'
  [onnxruntime]='.added | has("Gemm")'
)

if [[ -v features[$peer] ]]; then
  test_a_campaign_reaches_the_runtimes_features() {
    make_case a.case 'x = input [4,32] uniform 1' 'w = param [32,32] uniform 2' 'b = param [32] uniform 3' \
      'p = matmul x w' 'a = add p b' 'r = relu a' 'q = matmul r w' 'y = add q a'
    start --backend "$peer" --template a.case --values=-2:2 --jobs 1 --time 1h --seed 1 --out dir
    await jq -e ".cases > 3 and (.backend_features | ${features[$peer]})" dir/campaign.json
    kill "$campaign"
    wait "$campaign" || true
    lacks 'features() failed' log
    holds '.trouble == false' dir/campaign.json
    [[ $peer == onnxruntime ]] || says ' 0 failed as a whole' log
  }
fi

if [[ $peer == onnxruntime ]]; then
  test_a_scale_may_move_from_a_formula_into_a_matmul() {
    exits 0 oracle diff --backend onnxruntime "$root/tests/peers/folded-scale.case"
    exits 1 oracle diff --backend onnxruntime --without real-algebra "$root/tests/peers/folded-scale.case"
  }

  test_an_inlined_function_may_round_once_more() {
    exits 0 oracle diff --backend onnxruntime "$root/tests/peers/inlined-hard_swish.case"
    exits 1 oracle diff --backend onnxruntime --contract ieee "$root/tests/peers/inlined-hard_swish.case"
  }

  test_f16_constants_may_be_folded_and_scores_rounded() {
    exits 0 oracle diff --backend onnxruntime "$root"/tests/peers/{folded-f16-constants,f16-scores}.case
    exits 1 oracle diff --backend onnxruntime --without folded-constants "$root/tests/peers/folded-f16-constants.case"
    says 'excuse it with: allow folded-constants'
    exits 1 oracle diff --backend onnxruntime --without narrow-scores "$root/tests/peers/f16-scores.case"
  }

  test_a_fault_of_a_fusion_and_one_of_a_variance_are_told_apart() {
    local found=$root/corpus/found/onnxruntime
    exits 1 oracle diff --backend onnxruntime "$found/pad-before-max_pool-lost.case"
    says 'no node is wrong alone; it takes these together: padded y'
    exits 0 oracle diff --backend onnxruntime:opt=none "$found/pad-before-max_pool-lost.case"
    exits 1 oracle diff --backend onnxruntime:opt=none "$found/layer_norm-of-large-mean.case"
    says 'y = layer_norm x'
    exits 0 oracle diff --backend torch "$found/layer_norm-of-large-mean.case"
  }

  test_the_optimiser_is_blamed_and_the_adapter_of_the_docs_works() {
    exits 1 oracle diff --backend onnxruntime:opt=none --against onnxruntime --json \
      "$root/corpus/found/onnxruntime/expand-to-nothing-dropped.case"
    holds '.cases[0].backend == "onnxruntime"'
    doc_block adapters.md >evaluator.py
    exits 0 oracle diff --backend evaluator.py "$root/tests/peers/plain.case"
  }
fi

run_tests
