#include "oracle/contract/contract.h"

#include <inttypes.h>
#include <math.h>

const char *const liberty_names[LIBERTY_TOTAL] = {
    "any-nan",         "zero-sign",       "flush-subnormals", "fma",
    "reciprocal",      "any-order",       "real-algebra",     "extra-precision",
    "double-rounding", "saturate",        "undefined-cast",   "tf32-operands",
    "bf16-operands",   "f16-accumulator", "bf16-accumulator", "f16-factors",
    "bf16-factors",    "narrow-backward", "folded-constants", "narrow-scores",
};

static bool has_liberties(const op_set *ops) {
    bool has = false;
    for (liberty which = 0; which < LIBERTY_TOTAL; which++)
        has |= ops_any(ops[which]);
    return has;
}

static bool has_bounds(const error_bound *bounds) {
    bool has = false;
    FOR_EACH_OP (op)
        has |= is_bounded(bounds[op]);
    return has;
}

static bool has_typed_lines(const contract *terms) {
    FOR_EACH_TYPE (type)
        if (has_liberties(terms->typed_ops[type]) ||
            (ls_is_narrow_float(type) && has_bounds(terms->typed_bounds[type])))
            return true;
    return false;
}

bool contract_is_strict(const contract *terms) {
    return !has_liberties(terms->ops) && !has_bounds(terms->bounds) && !has_typed_lines(terms);
}

int contract_format_of(const contract *terms) {
    for (liberty which = LIBERTY_TOTAL - 1; which >= LIBERTY_EXTRA_PRECISION; which--)
        if (contract_mentions(terms, which))
            return format_of_liberty(which);
    return has_typed_lines(terms) ? 3 : 1;
}

bool contract_mentions(const contract *terms, liberty which) {
    bool mentions = ops_any(terms->ops[which]);
    FOR_EACH_TYPE (type)
        mentions |= ops_any(terms->typed_ops[type][which]);
    return mentions;
}

static void merge_liberties(op_set *ops, const op_set *more) {
    for (liberty which = 0; which < LIBERTY_TOTAL; which++)
        ops[which] = ops_union(ops[which], more[which]);
}

static void merge_bounds(error_bound *bounds, const error_bound *more) {
    FOR_EACH_OP (op) {
        bounds[op].ulp = more[op].ulp > bounds[op].ulp ? more[op].ulp : bounds[op].ulp;
        bounds[op].absolute = fmax(bounds[op].absolute, more[op].absolute);
    }
}

void contract_merge(contract *terms, const contract *more) {
    merge_liberties(terms->ops, more->ops);
    merge_bounds(terms->bounds, more->bounds);
    FOR_EACH_TYPE (type) {
        merge_liberties(terms->typed_ops[type], more->typed_ops[type]);
        if (ls_is_narrow_float(type))
            merge_bounds(terms->typed_bounds[type], more->typed_bounds[type]);
    }
}

typedef struct line_writer {
    FILE *out;
    const char *before, *between;
    const char *type; /* The name of the type that the lines are for, or NULL. */
} line_writer;

static void end_line(line_writer *lines) {
    if (lines->type)
        fprintf(lines->out, " for %s", lines->type);
    lines->before = lines->between;
}

static void write_liberties(line_writer *lines, const op_set *ops) {
    for (liberty which = 0; which < LIBERTY_TOTAL; which++) {
        if (!ops_any(ops[which]))
            continue;
        fprintf(lines->out, "%sallow %s", lines->before, liberty_names[which]);
        if (ops_any(ops_other_than(ops[which])))
            FOR_OPS_IN (op, ops[which])
                fprintf(lines->out, " %s", ls_ops[op].name);
        end_line(lines);
    }
}

static void write_bounds(line_writer *lines, const error_bound *bounds) {
    FOR_EACH_OP (op) {
        if (!is_bounded(bounds[op]))
            continue;
        fprintf(lines->out, "%sbound %s", lines->before, ls_ops[op].name);
        if (bounds[op].ulp > 0)
            fprintf(lines->out, " ulp=%" PRId64, bounds[op].ulp);
        if (bounds[op].absolute > 0)
            fprintf(lines->out, " absolute=%g", bounds[op].absolute);
        end_line(lines);
    }
}

void contract_write(FILE *out, const contract *terms, const char *between) {
    line_writer lines = {out, "", between};
    write_liberties(&lines, terms->ops);
    write_bounds(&lines, terms->bounds);
    FOR_EACH_TYPE (type) {
        lines.type = ls_types[type].name;
        write_liberties(&lines, terms->typed_ops[type]);
        if (ls_is_narrow_float(type))
            write_bounds(&lines, terms->typed_bounds[type]);
    }
}
