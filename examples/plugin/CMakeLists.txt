# cmake -S . -B build -DLOCKSTEP=PREFIX, where PREFIX/bin/oracle is the command.
cmake_minimum_required(VERSION 3.25)
project(Tutorial C)

include(${LOCKSTEP}/libexec/lockstep/LockstepPlugin.cmake)
lockstep_add_plugin(tutorial SOURCES plugin.c kernels.c)
target_compile_options(tutorial PRIVATE -mavx2)
