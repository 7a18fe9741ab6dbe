#!/usr/bin/env bash
# Usage: no-hints.sh ARCHIVE
# The faults that the fuzz targets link must have no coverage, and call nothing that has. The liberal
# and optimiser backends are no planted faults.
set -euo pipefail
symbols=$(nm -A "$1")
grep -q 'layout.c.o.* layout_faults' <<<"$symbols"
if grep -e sancov -e sanitizer_cov <<<"$symbols" ||
  grep ' U ls_' <<<"$symbols" | grep -v -e ':faulty.c.o:' -e ':liberal.c.o:' -e ':optimiser.c.o:' \
    -e ':rewrite.c.o:' -e ':fused.c.o:' -e ' ls_ops$' -e ' ls_types$'; then
  exit 1
fi
