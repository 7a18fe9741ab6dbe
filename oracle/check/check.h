/* The one check. `oracle diff` and the fuzz targets all call it and check nothing else, so whatever
 * a fuzzer sees, `oracle diff` sees in the same file. */
#pragma once

#include "oracle/check/trial.h"

/* Writes and re-reads the case; checks its `expect` lines; and compares the backend with the
 * reference in every run, on every variant, through the graph and through any direct call.
 *
 * A divergence is in `v` before the search for its node begins, so it outlasts a timeout. */
void check_case(const test_case *c, const check_options *options, verdict *v);

/* Gives `receive` each output of run 0 on the backend's first variant, and judges no value. The
 * verdict of a graph that is refused as expected is OK, with its `refusal`. */
void evaluate_case(const test_case *c, const check_options *options,
                   void (*receive)(const ls_tensor *output), verdict *v);

/* Runs a model's own nodes on the inputs of a case that has no others, and has the backend write
 * the results, whose shapes are not known, to a .safetensors file. */
void save_results(const test_case *c, const check_options *options, const char *file, verdict *v);
