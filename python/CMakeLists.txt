# The extension behind `lockstep.check`. It uses the stable ABI, so one build serves Python 3.9 and
# later. With PYTHONPATH set to this build's `python` folder, `import lockstep` needs no install.
set(package ${CMAKE_CURRENT_BINARY_DIR}/lockstep)
file(GLOB sources CONFIGURE_DEPENDS native/*.c)
Python_add_library(native MODULE ${sources})
target_compile_definitions(native PRIVATE Py_LIMITED_API=0x03090000 PY_SSIZE_T_CLEAN)
target_link_libraries(native PRIVATE fuzz_harness fuzz_generate oracle_all)
target_link_options(native PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(native PROPERTIES OUTPUT_NAME _native SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY ${package})

file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS lockstep/*)
foreach(entry IN LISTS entries ITEMS ${PROJECT_SOURCE_DIR}/contracts)
  cmake_path(GET entry FILENAME name)
  if(NOT name STREQUAL "__pycache__")
    file(CREATE_LINK ${entry} ${package}/${name} SYMBOLIC)
  endif()
endforeach()

# What pyproject.toml adds to the Python files to make a wheel. No other install has it.
set(in_wheel COMPONENT wheel EXCLUDE_FROM_ALL)
install(TARGETS native DESTINATION lockstep ${in_wheel})
install(PROGRAMS $<TARGET_FILE:oracle> DESTINATION lockstep/bin ${in_wheel})
install(DIRECTORY ${LOCKSTEP_LIBEXEC}/ DESTINATION lockstep/libexec/lockstep USE_SOURCE_PERMISSIONS ${in_wheel})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/contracts DESTINATION lockstep ${in_wheel})
