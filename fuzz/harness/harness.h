/* Generating, judging and reducing cases in the caller's own process, for a backend that is a set
 * of callbacks.
 *
 * No function here exits, aborts, prints or handles a signal. One that runs out of memory says so,
 * and may leak what it had allocated. A callback that crashes or hangs takes the caller with it:
 * the workers of `oracle` are for that. Use a harness from one thread at a time. */
#pragma once

#include "oracle/check/verdict.h"

#include <lockstep/plugin.h>

typedef struct harness harness;

/* `callbacks` must outlive the harness. `contract_text` is the text of a contract file, or NULL for
 * strict. Returns NULL with an error. */
harness *harness_open(const ls_plugin *callbacks, const char *contract_text, double max_memory,
                      case_error *error);
void harness_close(harness *h);

/* The text of a case that the backend takes, for the caller to free. The same seed gives the same
 * case. Returns NULL with an error. */
char *harness_generate(const harness *h, uint64_t seed, case_error *error);

void harness_judge(const harness *h, const char *text, verdict *v);

/* The smallest case found within `seconds` that fails as `text` does, for the caller to free. `v`
 * is the verdict on it. Returns NULL if `text` is no finding, or memory runs out; `v` says which.
 */
char *harness_reduce(const harness *h, const char *text, double seconds, verdict *v);
