/* Checks the ONNX importer on raw bytes: it must not crash, and what it accepts must be a
 * well-formed case that passes the check. */
#include "fuzz/targets/target.h"

const fuzz_target onnx_target = {"onnx", NULL, FORMAT_ONNX};
