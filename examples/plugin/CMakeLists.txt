# cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX, where Lockstep is installed under PREFIX.
cmake_minimum_required(VERSION 3.22)
project(Tutorial C)
find_package(Lockstep REQUIRED)

lockstep_add_plugin(tutorial SOURCES plugin.c kernels.c)
target_compile_options(tutorial PRIVATE -mavx2)

enable_testing()
lockstep_add_test(regressions PLUGIN tutorial CORPUS regressions)
