# What `oracle` needs beyond the library. One message names all that is missing, since a user of pip
# sees a single failure for each try, and has no ci/setup.
set(missing)
macro(lockstep_need found package)
  if(NOT ${found})
    list(APPEND missing ${package})
  endif()
endmacro()

find_package(PkgConfig)
lockstep_need(PKG_CONFIG_FOUND pkg-config)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(XXHASH IMPORTED_TARGET libxxhash>=0.8)
  pkg_check_modules(JANSSON IMPORTED_TARGET jansson>=2.11)
  pkg_check_modules(PROTOBUF_C IMPORTED_TARGET libprotobuf-c)
endif()
lockstep_need(XXHASH_FOUND libxxhash-dev)
lockstep_need(JANSSON_FOUND libjansson-dev)
lockstep_need(PROTOBUF_C_FOUND libprotobuf-c-dev)

find_program(PROTOC_C protoc-c)
lockstep_need(PROTOC_C protobuf-c-compiler)
find_file(ONNX_PROTO onnx/onnx.proto)
lockstep_need(ONNX_PROTO libonnx-dev)
find_file(DLPACK_HEADER dlpack/dlpack.h)
lockstep_need(DLPACK_HEADER libdlpack-dev)

if(LOCKSTEP_SANITIZER STREQUAL "none" AND NOT LOCKSTEP_FUZZING_ENGINE)
  find_package(Python 3.9 COMPONENTS Interpreter Development.Module)
endif()
if(SKBUILD)
  lockstep_need(Python_FOUND python3-dev)
endif()

if(missing)
  list(JOIN missing " " missing)
  message(FATAL_ERROR "Lockstep cannot be built without these packages. On Debian or Ubuntu, run:\n"
                      "  apt-get install ${missing}\n")
endif()
