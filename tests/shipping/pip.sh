#!/usr/bin/env bash
# Usage: pip.sh ORACLE OLDEST PEERS
# The Python package, as a user of pip gets it. OLDEST is an environment with the oldest supported
# Python and no PyTorch, and PEERS one with a later Python and PyTorch. All tests share one build.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"
oldest=$(realpath "$2") peers=$(realpath "$3")
unset CC CMAKE_C_COMPILER_LAUNCHER PYTHONPATH LOCKSTEP_PYTHON
export PYTHONNOUSERSITE=1 PIP_NO_INDEX=1 PIP_DISABLE_PIP_VERSION_CHECK=1

# Makes a virtual environment that also sees the packages of the given one.
make_venv() { "$2/bin/python" -m venv --system-site-packages --without-pip "$1"; }

# Runs a command with only the tools of a build on the PATH: no clang, no AFL++ and no Python.
with_build_tools() {
  local tool
  if mkdir "$scratch/tools" 2>/dev/null; then
    for tool in cc as ld ar ranlib strip uname cmake pkg-config protoc-c git; do
      ln -s "$(command -v $tool)" "$scratch/tools"
    done
    ln -s "$oldest"/bin/{ninja,patchelf} "$scratch/tools"
  fi
  PATH=$scratch/tools "$@"
}

# Usage: install_from_git VENV
# The URL is that of a commit of the working tree.
install_from_git() {
  local origin=$scratch/origin
  if [[ ! -d $origin ]]; then
    git init -q "$origin"
    git -C "$origin" --work-tree "$root" add --all
    git -C "$origin" -c user.name=test -c user.email=test commit -qm Lockstep
  fi
  make_venv "$1" "$oldest"
  with_build_tools "$1/bin/python" -m pip install --verbose --cache-dir "$1/cache" \
    --no-build-isolation --check-build-dependencies "git+file://$origin@$(git -C "$origin" rev-parse HEAD)"
}

# Makes the environment $scratch/git, and two wheels: `local`, which pip built for that one and
# which uses the system's libraries, and `portable`.
build_once() {
  [[ ! -d $scratch/portable ]] || return 0
  exits 0 install_from_git "$scratch/git"
  mkdir "$scratch/local"
  find "$scratch/git/cache" -name '*.whl' -exec cp {} "$scratch/local" \;
  exits 0 with_build_tools "$oldest/bin/auditwheel" repair -w "$scratch/portable" "$scratch"/local/*.whl
}

# Usage: install_wheel local|portable ENVIRONMENT
# Makes a virtual environment with the wheel's name.
install_wheel() {
  build_once
  make_venv "$1" "$2"
  exits 0 "$1/bin/python" -m pip install "$scratch/$1"/*.whl
}

# Runs a program of a virtual environment, with nothing on the PATH.
bare() { PATH=/nonexistent "$@"; }

test_missing_libraries_are_named_together() {
  PKG_CONFIG_PATH='' PKG_CONFIG_LIBDIR=$PWD exits 1 install_from_git "$PWD/venv"
  says 'apt-get install libxxhash-dev libjansson-dev libprotobuf-c-dev'
  lacks libonnx-dev
}

test_the_wheel_is_typed_and_needs_only_numpy_ml_dtypes_and_glibc() {
  install_wheel portable "$oldest"
  local version package
  exits 0 oracle --version
  version=$(awk '{ print $NF }' out)
  exits 0 ls "$scratch/portable/lockstep-$version-cp39-abi3-manylinux"*.whl
  exits 0 portable/bin/python -m pip show lockstep
  grep -qix 'Requires: ml.dtypes, numpy' out || fail 'it requires something else'
  package=$(echo portable/lib/python*/site-packages/lockstep)
  exits 0 ls "$package"/{py.typed,_native.pyi}
  exits 0 ldd "$package"/{_native.abi3.so,bin/oracle,libexec/lockstep/worker-none}
  says lockstep.libs/libjansson
  ! grep ' => ' out | grep -vE 'lockstep\.libs/|^\s*lib(c|m|dl|pthread)\.so' || fail "those are the system's"
}

test_oracle_runs_adapters_under_the_python_that_it_is_installed_in() {
  install_wheel portable "$oldest"
  tail_13 a.case
  local venv
  for venv in portable "$scratch/git"; do
    exits 0 bare "$venv/bin/oracle" --version
    says "$(oracle --version)"
    exits 0 bare "$venv/bin/oracle" diff --backend numpy a.case
    exits 1 bare "$venv/bin/oracle" diff --backend faulty:tail-13 a.case
    exits 0 bare "$venv/bin/oracle" reduce --backend faulty:tail-13 a.case
  done
  exits 2 bare portable/bin/oracle diff --backend torch a.case
  says "$PWD/portable/bin/python"
  exits 0 bare portable/bin/oracle diff --backend torch --python "$peers/bin/python" a.case
  LOCKSTEP_PYTHON=/no/python exits 2 bare portable/bin/oracle diff --backend numpy a.case
  says 'cannot run /no/python'
}

test_oracle_says_how_to_get_the_sanitized_builds() {
  install_wheel portable "$oldest"
  tail_13 a.case
  exits 2 bare portable/bin/oracle diff --sanitizer address a.case
  says 'this install lacks'
  says 'ci/build release'
  exits 2 bare portable/bin/oracle fuzz --time 1s --out run
  says 'this install lacks'
  says 'ci/build release'
}

test_another_oracle_does_not_use_the_installed_package() {
  install_wheel portable "$oldest"
  echo 'raise ImportError("another version")' >"$(echo portable/lib/python*/site-packages/lockstep/host.py)"
  tail_13 a.case
  exits 0 oracle diff --backend numpy --python portable/bin/python a.case
}

test_a_numpy_function_is_checked_without_pytorch() {
  install_wheel portable "$oldest"
  printf '%s\n' 'lockstep 2' 'dim rows=3' 'dim d=8' 'x = input [rows,d] iota' 'b = param [d] iota' \
    'y = add x b' 'output y' >add.case
  cat >test_add.py <<'END'
import importlib.util

import pytest

import lockstep

INPUTS = ["f32[rows, d]", "f32[d]"]


def test_sound():
    assert not importlib.util.find_spec("torch")
    lockstep.check(lambda x, b: x + b, "add.case", INPUTS, seconds=1)


def test_wrong():
    with pytest.raises(lockstep.Mismatch):
        lockstep.check(lambda x, b: x + b[::-1], "add.case", INPUTS, seconds=1)
END
  local venv
  for venv in portable "$scratch/git"; do
    exits 0 bare "$venv/bin/python" -m pytest -W error test_add.py
    says '2 passed'
    says 'test_add.py::test_sound: '
  done
}

test_the_examples_that_need_only_pip() {
  install_wheel portable "$peers"
  doc_block_with ../README.md lockstep.check\( >test_example.py
  exits 1 bare portable/bin/python -m pytest test_example.py
  says 'Mismatch: kernel differs from its reference'
  doc_block python.md | sed 's/\[:, :128\]//' >test_norm.py
  exits 0 bare portable/bin/python -m pytest test_norm.py
  grep -q '^test_norm.py::test_.*: ' out || fail 'the plugin printed no report'
  exits 0 bare portable/bin/python "$root/examples/model/stem.py"
  exits 0 bare portable/bin/oracle reduce stem.onnx --backend onnxruntime --reproducer bug
  says 'passes without Pad_Fusion'
}

# The local wheel shares PyTorch's OpenMP, and the portable one brings a second.
test_pytorch_is_not_imported_unasked_and_keeps_its_threads() {
  cat >threads.py <<'END'
import sys

if sys.argv[1] == "torch-first":
    import torch
from lockstep import check

assert ("torch" in sys.modules) == (sys.argv[1] == "torch-first")
import torch

torch.set_num_threads(3)
seen = set()


def double(x):
    seen.add(torch.get_num_threads())
    return x + x


check(double, lambda x: 2 * x, ["f32[n]"], seconds=1)
assert seen == {3} and torch.get_num_threads() == 3, seen
assert torch.ones(1 << 20).sum() == 1 << 20
END
  install_wheel local "$peers"
  install_wheel portable "$peers"
  local venv order
  for venv in local portable; do
    for order in torch-first lockstep-first; do
      OMP_WAIT_POLICY=passive exits 0 bare $venv/bin/python threads.py $order
    done
  done
}

run_tests
