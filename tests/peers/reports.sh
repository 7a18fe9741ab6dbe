#!/usr/bin/env bash
# Usage: reports.sh ORACLE PREFIX BACKEND
# Real bugs get their culprit, and a short script that fails with it and passes without.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"
export LOCKSTEP_PYTHON=$2/bin/python
peer=$3

# Usage: report_on CASE [OPTION...]
report_on() {
  rm -rf dir
  exits 0 oracle reduce --sanitizer none --backend "$peer" --reproducer dir "$@"
  lacks 'did not fail'
  lacks 'def run' dir/repro.py
  lacks with_name dir/repro.py
  (($(grep -c . dir/repro.py) <= ${most_lines:-26})) || fail "$(cat dir/repro.py)"
}

report_on_found() { report_on "$root/corpus/found/$peer/$1.case" "${@:2}"; }

# The script passes once it has had this edit by sed.
is_cured_by() {
  sed "$1" dir/repro.py >cured.py
  exits 0 "$LOCKSTEP_PYTHON" -I cured.py
}

if [[ $peer == onnxruntime ]]; then
  test_a_wrong_value_an_exception_and_a_crash_are_traced_to_their_passes() {
    local each
    for each in pad-before-max_pool-{lost,refused}:Pad_Fusion \
      blocked-avg_pool-counts-its-overhang:NchwcTransformer \
      transposed-f16-matmul-crashes:MatmulTransposeFusion; do
      report_on_found "${each%:*}"
      says "${each#*:}" dir/upstream.md
      is_cured_by "/^session = /s/)\$/, disabled_optimizers=['${each#*:}'])/"
    done
  }

  test_a_bug_of_a_kernel_has_no_culprit() {
    report_on_found matmul-of-no-terms-unwritten
    lacks 'passes without'
    says 'still fails with these switched off: the graph optimisations' dir/upstream.md
    says 'got 1.5365222e+16' dir/upstream.md
  }

  test_each_transformer_of_the_runtime_is_a_switch() {
    exits 0 oracle convert "$root/tests/peers/plain.case" a.onnx
    exits 0 "$LOCKSTEP_PYTHON" -c 'import onnxruntime as o
s = o.SessionOptions(); s.log_severity_level = 0; o.InferenceSession("a.onnx", s)'
    # The first holds the rules, the second only takes options, and the others cannot be disabled.
    local name others='RuleBased|FreeDimension|EnsureUnique|RemoveDuplicateCast|CastFloat16|Memcpy'
    grep -oP 'GraphTransformer \K\w+(?= modified)' out | sort -u | grep -vE "$others" >names
    while read -r name; do
      grep -qw "$name" "$root/python/lockstep/switches/onnxruntime_passes.py" || fail "no $name"
    done <names
  }

  test_the_parts_of_a_script() {
    PYTHONPATH=$root/python exits 0 "$LOCKSTEP_PYTHON" -B "$root/tests/peers/script_parts.py"
  }
fi

if [[ $peer == jax ]]; then
  test_a_pass_and_a_library_are_named() {
    report_on_found mask-times-nan-is-zero
    says 'passes without algsimp'
    is_cured_by "s/jax.jit(graph)/jax.jit(graph, compiler_options={'xla_disable_hlo_passes': 'algsimp'})/"
    report_on_found reduce_max-of-4096-loses-nan --time 1ms
    says 'passes without YNNPACK'
    says 'switched off: jit' dir/upstream.md
  }
fi

if [[ $peer == torch ]]; then
  # None of the bugs in corpus/found is known to need one instruction set, so this plants one.
  test_an_instruction_set_is_named() {
    grep -qw avx2 /proc/cpuinfo || skip 'it needs AVX2'
    cat >a.py <<'END'
import torch
from torch_adapter import OPTIONS, switches
OPS = ["neg"]
def prepare(graph, options):
    return lambda x: [-x if torch.backends.cpu.get_cpu_capability() == "DEFAULT" else x]
END
    make_case a.case 'x = input [] {1}' 'y = neg x'
    exits 2 oracle reduce --sanitizer none --backend a.py a.case --time 1ms --reproducer dir
    says 'there is no repro.py'
    says 'right without the AVX kernels' dir/upstream.md
  }

  test_a_library_is_named() {
    report_on_found gelu-of-infinity-is-nan --time 1ms
    says 'passes without mkldnn'
    is_cured_by 's/^torch.set_num_threads.*/torch.backends.mkldnn.enabled = False/'
  }

  test_a_gradient_in_bf16_needs_only_pytorch() {
    most_lines=40 report_on_found layer_norm-bias-gradient-stops-at-256 --time 1ms
    lacks ml_dtypes dir/repro.py
    says 'got 256.0' dir/upstream.md
  }
fi

if [[ $peer == torch-compile ]]; then
  test_a_pass_of_inductor_is_named_and_eager_stands_beside_compiled() {
    printf '%s\n' 'lockstep 7' 'x = input [2] {nan, 1}' 'zero = const [] {0} as=int' \
      'y = mul x zero' >a.case
    report_on a.case --time 1ms
    says 'passes without joint_graph_constant_folding'
    says 'eager:    tensor([nan, 0.])' dir/upstream.md
    says 'compiled: tensor([0., 0.])' dir/upstream.md
    is_cured_by "s/fullgraph=True/&, options={'joint_graph_constant_folding': False}/"
  }

  test_code_that_does_not_compile_is_traced_to_its_stage() {
    report_on_found max-of-abs-of-bytes-does-not-compile --time 1ms
    says "passes without Inductor's lowering"
    is_cured_by "s/fullgraph=True/&, backend='aot_eager'/"
  }
fi

run_tests
