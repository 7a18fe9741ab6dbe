/* Checks the .npy reader on raw bytes: it must not crash, nor read past them. */
#include "fuzz/targets/target.h"

const fuzz_target npy_target = {"npy", NULL, FORMAT_NPY};
