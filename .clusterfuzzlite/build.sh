#!/usr/bin/env bash
# Builds the fuzz targets for OSS-Fuzz or ClusterFuzzLite, with libFuzzer. It takes $CC, $CXX,
# $CFLAGS, $CXXFLAGS, $LIB_FUZZING_ENGINE, $OUT and $WORK, and is run from the top of the project.
set -euo pipefail
build=${WORK:-build}/lockstep-fuzzers
libraries=$OUT/lib

cmake -S . -B "$build" -DLOCKSTEP_TESTS=OFF -DLOCKSTEP_FUZZING_ENGINE="${LIB_FUZZING_ENGINE:?}" \
  -DCMAKE_BUILD_WITH_INSTALL_RPATH=ON -DCMAKE_INSTALL_RPATH="\$ORIGIN/lib"
cmake --build "$build" --target fuzzers -j "$(nproc)"

# The targets run on another machine, which has only the C and C++ libraries.
mkdir -p "$libraries"
for program in "$build"/bin/*_fuzzer; do
  name=$(basename "$program")
  ldd "$program" | awk '/lib(omp|gomp|xxhash|jansson|protobuf-c)/ { print $3 }' |
    xargs -r cp --no-clobber --target-directory "$libraries"
  cp "$program" "$OUT"
  printf '%s\n' '[libfuzzer]' 'max_len = 8192' >"$OUT/$name.options"
  [[ $name == onnx_* || $name == npy_* ]] ||
    (cd corpus && cmake -E tar cf "$OUT/${name}_seed_corpus.zip" --format=zip seeds)
done
