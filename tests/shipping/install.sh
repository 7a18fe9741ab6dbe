#!/usr/bin/env bash
# The packages, and projects that use them.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"
build=${oracle%/bin/*}

consumer() {
  mkdir consumer
  doc_block_with install.md 'int main' >consumer/main.c
  printf '%s\n' 'cmake_minimum_required(VERSION 3.22)' 'project(Consumer C)' "$@" \
    'foreach(kind lockstep shared)' "add_executable(with-\${kind} main.c)" \
    "target_link_libraries(with-\${kind} PRIVATE Lockstep::\${kind})" 'endforeach()' >consumer/CMakeLists.txt
}

prints_30() {
  local program
  for program in "$@"; do [[ $("$program") == 30 ]] || fail "$program prints something else"; done
}

as_a_user() {
  if ((EUID == 0)); then setpriv --reuid nobody --regid nogroup --clear-groups "$@"; else "$@"; fi
}

test_the_packages_work_wherever_they_are_unpacked() {
  exits 0 cpack --config "$build/CPackConfig.cmake" -B packages
  dpkg-deb --field packages/*.deb Depends >depends
  says libjansson depends
  dpkg-deb --extract packages/*.deb deb
  mkdir 'moved here'
  tar -xf packages/*.tar.gz -C 'moved here' --strip-components 1
  diff <(cd deb/usr && find . | sort) <(cd 'moved here' && find . | sort) || fail 'the packages differ'
  local prefix="$PWD/moved here"
  find "$prefix" -type f -exec readelf -d {} + 2>/dev/null | grep -E 'R(UN)?PATH' >paths || true
  lacks "$root" paths
  ! grep -rIlF "$root" "$prefix" || fail 'those files name the checkout'

  chmod a+rx . ..
  mkdir -m 777 work
  cd work
  local backend=(--backend faulty:tail-13)
  tail_13 a.case
  exits 1 as_a_user "$prefix/bin/oracle" diff "${backend[@]}" a.case
  exits 0 as_a_user "$prefix/bin/oracle" reduce "${backend[@]}" a.case
  exits 0 as_a_user "$prefix/bin/oracle" diff --backend numpy --python /usr/bin/python3 a.case
  exits 0 as_a_user "$prefix/bin/oracle" fuzz --time 2 --target bits --seeds "$prefix/share/lockstep/seeds" --out run
  local command
  for command in $(oracle --help | awk '/^Commands/ { on = 1 } /^$/ { on = 0 } on && /^  / { print $1 }'); do
    says ".B $command" "$prefix/share/man/man1/oracle.1"
  done
}

test_find_package_and_pkg_config() {
  exits 0 cmake --install "$build" --prefix "$PWD/prefix"
  diff <(nm -D --defined-only prefix/lib*/liblockstep.so | awk '{ print $3 }' | sort) \
    <(grep -o '^LS_API [^(]*' prefix/include/lockstep/lockstep.h | grep -o 'ls_[a-z_]*$' | sort) ||
    fail 'it exports something other than its header'
  consumer 'find_package(Lockstep 0.1 REQUIRED)'
  exits 0 cmake -S consumer -B built -DCMAKE_PREFIX_PATH="$PWD/prefix"
  exits 0 cmake --build built
  local flags
  read -ra flags < <(PKG_CONFIG_PATH=$(echo prefix/lib*/pkgconfig) pkg-config --cflags --libs lockstep)
  cc consumer/main.c "${flags[@]}" -Wl,-rpath,"$(dirname "$PWD"/prefix/lib*/liblockstep.so)"
  prints_30 built/with-lockstep built/with-shared ./a.out
}

test_a_plugin_and_its_corpus_as_a_ctest() {
  grep -qw avx2 /proc/cpuinfo || skip "the example's kernels need AVX2"
  exits 0 cmake --install "$build" --prefix "$PWD/prefix"
  cp -r prefix/share/doc/lockstep/examples/plugin .
  mkdir plugin/regressions
  make_case plugin/regressions/a.case 'x = input [2,3] iota' 'b = param [3] iota' 'y = add x b'
  exits 0 cmake -S plugin -B built -DCMAKE_PREFIX_PATH="$PWD/prefix"
  exits 0 cmake --build built
  exits 8 ctest --test-dir built
  exits 1 oracle diff --backend built/tutorial.so --sanitizer address plugin/regressions
  says 'kernels.c:'
  (cd plugin && patch -p0 <fix.patch)
  exits 0 cmake --build built
  exits 0 ctest --test-dir built
}

test_fetch_content_needs_only_a_compiler() {
  mkdir origin
  cp -r "$root"/{CMakeLists.txt,cmake,lib} origin
  git -C origin init -q -b main
  git -C origin add .
  git -C origin -c user.name=test -c user.email=test commit -qm Library
  consumer 'include(FetchContent)' "FetchContent_Declare(Lockstep GIT_REPOSITORY file://$PWD/origin GIT_TAG main)" \
    'FetchContent_MakeAvailable(Lockstep)'
  exits 0 cmake -S consumer -B built -DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON
  exits 0 cmake --build built -j 2
  prints_30 built/with-lockstep built/with-shared
}

run_tests
