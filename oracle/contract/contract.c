#include "oracle/contract/contract.h"

#include <inttypes.h>
#include <math.h>

const char *const liberty_names[LIBERTY_TOTAL] = {
    "any-nan", "zero-sign", "flush-subnormals", "fma", "reciprocal", "any-order", "real-algebra",
};

bool contract_is_strict(const contract *terms) {
    bool allows = false;
    for (liberty which = 0; which < LIBERTY_TOTAL; which++)
        allows |= ops_any(terms->ops[which]);
    for (int op = 0; op < LS_OP_TOTAL; op++)
        allows |= is_bounded(terms->bounds[op]);
    return !allows;
}

void contract_merge(contract *terms, const contract *more) {
    for (liberty which = 0; which < LIBERTY_TOTAL; which++)
        terms->ops[which] = ops_union(terms->ops[which], more->ops[which]);
    for (int op = 0; op < LS_OP_TOTAL; op++) {
        error_bound *bound = &terms->bounds[op];
        bound->ulp = more->bounds[op].ulp > bound->ulp ? more->bounds[op].ulp : bound->ulp;
        bound->absolute = fmax(bound->absolute, more->bounds[op].absolute);
    }
}

void contract_write(FILE *out, const contract *terms, const char *between) {
    const char *before = "";
    for (liberty which = 0; which < LIBERTY_TOTAL; which++) {
        if (!ops_any(terms->ops[which]))
            continue;
        fprintf(out, "%sallow %s", before, liberty_names[which]);
        if (ops_any(ops_other_than(terms->ops[which])))
            FOR_OPS_IN (op, terms->ops[which])
                fprintf(out, " %s", ls_ops[op].name);
        before = between;
    }
    for (int op = 0; op < LS_OP_TOTAL; op++) {
        error_bound bound = terms->bounds[op];
        if (!is_bounded(bound))
            continue;
        fprintf(out, "%sbound %s", before, ls_ops[op].name);
        if (bound.ulp > 0)
            fprintf(out, " ulp=%" PRId64, bound.ulp);
        if (bound.absolute > 0)
            fprintf(out, " absolute=%g", bound.absolute);
        before = between;
    }
}
