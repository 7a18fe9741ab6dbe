# Builds this project twice more with clang, for AddressSanitizer and for ThreadSanitizer. They are
# part of this build, so their workers and fuzz targets are never older than the `oracle` that runs
# them, and this build's ctest runs their tests.
find_program(LOCKSTEP_CLANG NAMES clang clang-14)
if(LOCKSTEP_CLANG)
  set(probe ${PROJECT_BINARY_DIR}/clang-probe.c)
  file(WRITE ${probe} "#include <omp.h>\nint main(void) { return omp_get_thread_num(); }\n")
  execute_process(COMMAND ${LOCKSTEP_CLANG} -fopenmp -fsanitize=address ${probe} -o ${probe}.out
                  RESULT_VARIABLE clang_failed OUTPUT_QUIET ERROR_QUIET)
endif()
if(NOT LOCKSTEP_CLANG OR clang_failed)
  message(WARNING "The sanitized workers and the fuzz targets are left out. They need clang with "
                  "its sanitizer runtimes and libomp, which ci/setup installs.")
  return()
endif()

include(ExternalProject)
foreach(sanitizer address thread)
  set(folder ${PROJECT_BINARY_DIR}/${sanitizer})
  ExternalProject_Add(${sanitizer}
    SOURCE_DIR ${PROJECT_SOURCE_DIR}
    BINARY_DIR ${folder}
    PREFIX ${folder}-steps
    CMAKE_ARGS -DCMAKE_C_COMPILER=${LOCKSTEP_CLANG} -DCMAKE_BUILD_TYPE=Release
               -DCMAKE_C_FLAGS=${CMAKE_C_FLAGS} -DCMAKE_C_FLAGS_RELEASE=-O2
               -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DLOCKSTEP_SANITIZER=${sanitizer}
               -DLOCKSTEP_LIBEXEC=${LOCKSTEP_LIBEXEC} -DLOCKSTEP_TESTS=${LOCKSTEP_TESTS}
               -DLOCKSTEP_WERROR=${LOCKSTEP_WERROR}
    BUILD_ALWAYS ON
    INSTALL_COMMAND "")
  file(WRITE ${folder}-tests.cmake "subdirs(\"${folder}\")\n")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${folder}-tests.cmake)
endforeach()
