#!/usr/bin/env bash
# An op that lacks its row, or its entry in some table, must stop the build.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"

compiles() { cc -std=c11 -D_GNU_SOURCE -DLS_KERNELS_PORTABLE -Werror=switch -fsyntax-only -I. -Ilib/include "$1"; }

test_each_table_needs_its_entry() {
  local tables=(lib/ref/scalar.c lib/fast/kernels/kernels.c oracle/contract/rules.c) file
  cp -r "$root"/{lib,oracle} .
  for file in lib/ir/op.c "${tables[@]}"; do exits 0 compiles "$file"; done
  sed -i 's/^} ls_op;/LS_OP_NOVEL,\n&/' lib/include/lockstep/lockstep.h
  exits 1 compiles lib/ir/op.c
  says LS_OP_NOVEL
  sed -i 's/^ *ROW(NEG,/ROW(NOVEL, novel, 1, .nans = LS_NANS_KEPT) &/' lib/ir/ops/elementwise.h
  exits 0 compiles lib/ir/op.c
  for file in "${tables[@]}"; do
    exits 1 compiles "$file"
    says novel_
  done
}

run_tests
