#!/usr/bin/env bash
# Plugins of the second interface: their types, their slack, and structures of other releases.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

types=(f32 f16 bf16 f8e4m3 f8e5m2 i8 u8 i32 i64 bool)

compile() { cc -shared -fPIC -I"$root/lib/include" "$@" -o typed.so -lm; }
build() { compile "$root/tests/cli/typed_plugin.c"; }
check() { oracle diff --backend ./typed.so --sanitizer none "$@"; }
typed_case() { printf '%s\n' 'lockstep 4' "${@:2}" >"$1"; }

# Fills a folder with a case for each type, whose name stands in place of T.
for_each_type() {
  local folder=$1 type
  shift
  mkdir -p "$folder"
  for type in "${types[@]}"; do typed_case "$folder/$type.case" "${@//T/$type}"; done
}

all_agree() {
  exits 0 check --json "$@"
  holds '.cases | length > 0 and all(.outcome == "ok")'
}

# Every case of the folder must fail, with a report that holds this text.
all_show() {
  exits 1 check --json "$2"
  holds "(.cases | length) == $(find "$2" -type f | wc -l) and (.cases | all(tostring | contains(\"$1\")))"
}

test_every_type_crosses_in_every_placement() {
  build
  local setup n=0 op
  for setup in offset=0 offset=3 layout=transposed 'layout=stepped offset=5' inplace=1 'inplace=1 offset=1'; do
    for_each_type copies/$((n++)) "setup $setup" 'x = input T[3,7] uniform 1' 'y = detach x'
    for_each_type casts/$((n++)) "setup $setup" 'x = input T[3,7] uniform 1' 'y = cast x type=f32'
  done
  for_each_type copies/own 'x = input T[3,2,5] uniform 1 order=[2,0,1] pad=3' 'y = detach x'
  for_each_type copies/empty 'x = input T[3,0] uniform 1' 'y = detach x'
  for_each_type copies/scalar 'x = input T[] uniform 1' 'y = detach x'
  for_each_type copies/mixed 'x = input i8[3] uniform 1' 'c = const T[3] {1, 0, 1}' \
    'w = param T[5] uniform 2' 'y = detach c' 'z = detach w' 'output y z'
  for op in SLACK=0 SLACK=16 SLACK=3 ALIGNMENT=2 ALIGNMENT=64; do
    (
      export "${op?}"
      all_agree copies casts
      WHOLE=1 all_agree copies
    )
  done
  SLACK=16 ALIGNMENT=32 all_agree copies
}

test_the_placements_are_real() {
  build
  for_each_type strided 'setup layout=transposed' 'x = input T[5,7] uniform 1' 'y = detach x'
  for_each_type shared 'setup inplace=1' 'x = input T[2] {1, 1}' 'y = detach x'
  for_each_type apart 'x = input T[2] {1, 1}' 'y = detach x'
  for WHOLE in 0 1; do
    export WHOLE
    FAULT=ignores-strides all_show divergence strided
    FAULT=clears-in-place all_show divergence shared
    FAULT=clears-in-place all_agree apart
  done
}

test_an_unwritten_cell_shows_whatever_its_right_value() {
  build
  local value
  mkdir cases
  for value in {0..255}; do typed_case "cases/$value.case" "x = input u8[2] {7, $value}" 'y = detach x'; done
  for_each_type cases 'x = input T[9] uniform 1' 'y = detach x'
  for WHOLE in 0 1; do
    export WHOLE
    all_agree cases
    FAULT=skips-a-cell all_show unwritten cases
  done
  export WHOLE=0
  typed_case hidden.case 'x = input i8[3] {1, 2, 3}' 'y = detach x' 'z = sub y y'
  FAULT=skips-a-cell exits 1 check hidden.case
  says 'unwritten'
  says 'y = detach x'
  typed_case half.case 'x = input i64[2] {1, 2}' 'y = detach x'
  FAULT=writes-half-a-cell exits 1 check half.case
}

test_one_stray_byte_shows() {
  build
  for_each_type cases 'x = input T[5] uniform 1' 'y = detach x'
  for WHOLE in 0 1; do
    export WHOLE
    FAULT=changes-input all_show changed-input cases
    FAULT=writes-past-output ALIGNMENT=64 all_show dirty-padding cases
    FAULT=reads-past-input all_show crash cases
    FAULT=reads-before-input all_show crash cases
  done
}

test_slack_may_be_read_and_nothing_more() {
  build
  export SLACK=16
  for_each_type cases 'x = input T[5] uniform 1' 'y = detach x'
  for WHOLE in 0 1; do
    export WHOLE
    all_agree cases
    FAULT=reads-past-input all_show crash cases
    FAULT=writes-past-output all_show dirty-padding cases
    FAULT=copies-past-output all_show dirty-padding cases
    FAULT=writes-back-past-output all_show crash cases
  done
  FAULT=writes-back-past-output exits 1 check cases/i8.case
  says 'read-only'
}

test_asan_sees_the_exact_end_of_the_slack() {
  exits 0 oracle plugin build "$root/tests/cli/typed_plugin.c" -o typed.so
  export SLACK=3 ALIGNMENT=64
  for_each_type cases 'setup offset=1' 'x = input T[5] uniform 1' 'y = detach x'
  all_agree --sanitizer address cases
  FAULT=reads-past-input all_agree cases
  FAULT=reads-past-input exits 1 check --sanitizer address --json cases
  holds '.cases | length == 10 and all(.outcome == "crash")'
}

test_slack_spoils_a_result_that_uses_it() {
  build
  export SLACK=16
  for_each_type cases/max 'x = input T[2] {1, 1}' 'y = reduce_max x'
  for_each_type cases/min 'x = input T[2] {1, 1}' 'y = reduce_min x'
  rm cases/*/bool.case
  all_agree cases
  FAULT=uses-slack all_show divergence cases
}

test_a_campaign_stays_within_the_declared_types() {
  build
  SLACK=16 exits 0 oracle fuzz --backend ./typed.so --time 5 --jobs 1 --engine libfuzzer --seed 1 --out clean
  FAULT=true-is-2 start --backend ./typed.so --time 1h --jobs 1 --engine libfuzzer --seed 1 --out dir
  await found 'cast*'
  stop 1
}

test_each_tensor_has_its_own_types() {
  build
  typed_case product.case 'a = input u8[3,40] uniform 1' 'b = param i8[40,5] uniform 2' 'y = matmul a b'
  typed_case bool.case 'x = input u8[3] {0, 1, 200}' 'y = cast x type=bool'
  all_agree product.case bool.case
  FAULT=true-is-2 exits 1 check bool.case
  typed_case swapped.case 'a = input i8[3,4] uniform 1' 'b = param u8[4,5] uniform 2' 'y = matmul a b'
  exits 2 check swapped.case
  says 'matmul: it does not take i8'
  typed_case narrow.case 'x = input f32[3] uniform 1' 'y = cast x type=f16'
  exits 2 check narrow.case
  says 'cast: it does not take f16'
  typed_case between.case 'x = input f16[3] uniform 1' 'y = cast x type=bool'
  exits 2 check between.case
  says 'that mix of types'
}

test_a_typed_only_graph() {
  build
  typed_case graph.case 'x = input bf16[3] uniform 1' 'y = detach x'
  typed_case longer.case 'x = input bf16[70] uniform 2' 'y = detach x'
  typed_case other.case 'x = input f16[3] uniform 1' 'y = detach x'
  export WHOLE=1 GRAPH
  GRAPH=$(<graph.case)
  all_agree longer.case
  FAULT=skips-a-cell exits 1 check longer.case
  exits 2 check other.case
  says "not the template's graph"
}

# Builds a plugin for neg and abs from the given header, with more initialisers for abs and for the
# plugin.
build_against() {
  cat >small.c <<END
#include "$1"
static ls_plugin_status kernel(ls_plugin_call *call) {
    for (int64_t i = 0; i < ls_plugin_count(call->inputs); i++) {
        float x = ((float *)call->inputs->data)[i];
        ((float *)call->outputs->data)[i] = call->node->op == LS_OP_NEG ? -x : __builtin_fabsf(x);
    }
    return LS_PLUGIN_DONE;
}
const ls_plugin_v2 *lockstep_plugin_v2(void) {
    static const ls_plugin_op_v2 ops[] = {{LS_OP_NEG, kernel}, {LS_OP_ABS, kernel, ${2:-}}};
    static const struct { ls_plugin_v2 plugin; long junk[8]; } all = {
        {LS_PLUGIN_SIZES, .name = "small", .ops = ops, .op_count = 2, ${3:-}}, {-1, -1, -1, -1, -1, -1, -1, -1}};
    return &all.plugin;
}
END
  compile -w small.c
  make_case neg.case 'x = input [3] uniform 1' 'y = neg x'
  make_case abs.case 'x = input [3] uniform 1' 'y = abs x'
}

is_refused_with() {
  exits 2 check abs.case
  says "$1"
}

test_shorter_and_longer_structures() {
  local header=$root/lib/include/lockstep/plugin.h
  sed -e '/unsigned parent_types/,/uint64_t without/d' -e '/size_t alignment; /,/only_graph;/d' "$header" >shorter.h
  (($(wc -l <"$header") - $(wc -l <shorter.h) > 8)) || fail 'the header was not cut'
  build_against shorter.h
  all_agree neg.case abs.case

  sed -E 's/^\} ls_plugin(_op)?_v2;/    long later[3];\n&/' "$header" >longer.h
  build_against longer.h
  all_agree neg.case abs.case
  build_against longer.h '.later[2] = 1'
  is_refused_with 'of ls_plugin_op_v2, which this Lockstep does not know'
  build_against longer.h '' '.later[0] = 1'
  is_refused_with 'of ls_plugin_v2, which this Lockstep does not know'
}

test_a_bad_declaration_is_named() {
  local entry plugin message
  while IFS='|' read -r entry plugin message; do
    build_against lockstep/plugin.h "$entry" "$plugin"
    is_refused_with "$message"
  done <<'END'
|.size = 0|its `size` is 0
|.op_size = 20|start it with LS_PLUGIN_SIZES
|.slack = 1025|its slack is over 1024 bytes
|.excludes = 8|a flag in `excludes`
.takes = 64||abs has a flag in `takes`
.types = 1 << 10||abs has a type
.types = LS_TYPE(BOOL)||abs for bool, which that op does not take
.parent_types[1] = LS_TYPE(I8)||abs has no use for parent_types[1]
.without = LS_ATTR(AXIS)||abs is `without` axis, which is no optional attribute
.without = UINT64_C(1) << 63||abs has a key in `without`
.op = LS_OP_GATHER, .parent_types[1] = LS_TYPE(F32)||the indices of gather can only be i32 or i64
.op = LS_OP_NEG||neg twice for the same types
END
}

test_the_first_interface_stays_f32() {
  build_against lockstep/plugin.h
  sed -i -e 's/lockstep_plugin_v2/lockstep_plugin_v1/' -e 's/_v2//g' -e 's/LS_PLUGIN_SIZES,//' small.c
  compile small.c
  all_agree neg.case abs.case
  typed_case half.case 'x = input f16[3] uniform 1' 'y = neg x'
  exits 2 check half.case
  says 'neg: it does not take f16'
  sed -i 's/{LS_OP_ABS/{LS_OP_LESS/' small.c
  compile small.c
  is_refused_with 'needs lockstep_plugin_v2'
}

run_tests
