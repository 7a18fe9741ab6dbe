# The image in which ClusterFuzzLite runs build.sh. Its tag is also base_os_version in project.yaml.
FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04

RUN apt-get update && apt-get install --yes --no-install-recommends \
      pkg-config libxxhash-dev libjansson-dev libprotobuf-c-dev protobuf-c-compiler \
      libonnx-dev libdlpack-dev libomp-dev && \
    rm -rf /var/lib/apt/lists/*

# Ubuntu installs OpenMP where only its own clang looks, and the image's clang is another.
RUN ln -sf /usr/lib/llvm-*/lib/clang/*/include/omp.h /usr/local/include/ && \
    ln -sf /usr/lib/llvm-*/lib/libomp.so /usr/local/lib/

COPY . $SRC/lockstep
COPY .clusterfuzzlite/build.sh $SRC/
WORKDIR $SRC/lockstep
