/* A few nodes of a model as a case of their own, with the values that flow into them frozen. Each
 * function that returns bool says in the verdict why it is false. */
#pragma once

#include "oracle/case/cut.h"
#include "oracle/check/model/unit.h"
#include "oracle/check/trial.h"

typedef struct part {
    test_case *cut;
    trial t;
    call made;
    int64_t *output_ids; /* The id in the model of each output of the cut. */
    ls_arena arena;
} part;

/* How the results of a part stood to what is allowed. */
typedef struct measure {
    double share, least_error;
    bool is_blind, is_estimated;
} measure;

/* With `exposes_all`, each result of the units is an output. Close the part either way. */
bool part_open(part *p, const check_options *options, cutter *from, const unit *units, size_t count,
               bool exposes_all, verdict *v);
void part_close(part *p);

/* Calls the backend. Its results are then in `p->made.request.outputs`. */
bool part_run(part *p, verdict *v);

/* Whether a tensor for each output is within its intervals and, where those are blunt, within its
 * spread. The part then holds the reference's values. */
bool part_allows(part *p, ls_tensor *const *results, measure *seen, verdict *v);

/* The spread alone, which needs a contract. It allows anything in a cell that is not finite. */
bool part_is_within_spread(part *p, ls_tensor *const *results, measure *seen, verdict *v);

/* The reference's value of an output, once the part has been evaluated. */
const ls_tensor *part_value(const part *p, size_t output);

bool tensors_are_equal(const ls_tensor *a, const ls_tensor *b);

/* Returns NULL when out of memory. */
ls_tensor *tensor_copy(const ls_tensor *tensor);
