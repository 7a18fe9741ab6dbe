#!/usr/bin/env bash
# Plugins that are built with strict flags, or that bring a C++ runtime with them.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

# Writes a plugin for `neg` that calls `prepare`, which the given lines declare or define.
write_plugin() {
  printf '%s\n' '#include <lockstep/plugin.h>' "${@:2}" >"$1"
  cat >>"$1" <<'END'
static ls_plugin_status neg(ls_plugin_call *call) {
    prepare();
    for (int64_t i = 0; i < ls_plugin_count(call->inputs); i++)
        ((float *)call->outputs->data)[i] = -((float *)call->inputs->data)[i];
    return LS_PLUGIN_DONE;
}
const ls_plugin *lockstep_plugin_v1(void) {
    static ls_plugin_op op;
    static ls_plugin plugin;
    op.op = LS_OP_NEG, op.kernel = neg;
    plugin.name = "neg", plugin.ops = &op, plugin.op_count = 1;
    return &plugin;
}
END
}

is_clean_in_every_host() {
  local each
  make_case a.case 'x = input [3] iota' 'y = neg x'
  for each in none address thread; do
    exits 0 oracle diff --backend "$1" --sanitizer $each a.case
    says '1 agree'
  done
  for each in libfuzzer afl; do
    exits 0 oracle fuzz --backend "$1" --contract ieee --engine $each --target bits --time 2 --jobs 1 \
      --seed 1 --out $each
  done
}

# The newest clang is the one that warns the most.
test_warnings_as_errors() {
  mkdir bin
  ln -s "$(command -v clang-19 || command -v clang)" bin/clang
  local source
  for source in neg.c neg.cpp; do
    write_plugin $source 'static void prepare(void) {}'
    PATH=$PWD/bin:$PATH exits 0 oracle plugin build $source -- -Wall -Wextra -Wpedantic -Werror
    lacks warning
    says neg.libfuzzer.so
  done
}

# The plugin's libstdc++.so.6 has a symbol version that the system's lacks, as a newer one would.
test_a_newer_cxx_runtime_through_the_rpath() {
  mkdir newer
  echo 'GLIBCXX_99 { global: prepare; };' >versions
  echo 'void prepare(void) {}' |
    cc -shared -fPIC -x c - -o newer/libstdc++.so.6 -Wl,-soname,libstdc++.so.6,--version-script=versions
  write_plugin neg.c 'void prepare(void);'
  exits 0 oracle plugin build neg.c -- newer/libstdc++.so.6 -Wl,-rpath,"$PWD/newer"
  is_clean_in_every_host ./neg.so
}

test_a_plugin_that_throws_and_catches() {
  write_plugin neg.cpp '#include <stdexcept>' 'static void prepare() {' \
    'try { throw std::runtime_error("first"); } catch (const std::exception &) {}' '}'
  exits 0 oracle plugin build neg.cpp
  is_clean_in_every_host ./neg.so
}

run_tests
