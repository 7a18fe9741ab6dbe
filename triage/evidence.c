#include "triage/evidence.h"

#include "oracle/check/gist.h"
#include "oracle/check/record.h"
#include "oracle/support/files.h"
#include "triage/families.h"
#include "triage/harm.h"

#include <math.h>
#include <regex.h>
#include <string.h>

enum {
    GIST_BYTES = 512,
};

/* A message may have a word for each axis, as in "got (int, int)". */
static path without_repeats(char *words) {
    path kept = {""};
    const char *last = "";
    for (char *rest, *word = strtok_r(words, " ", &rest); word;
         last = word, word = strtok_r(NULL, " ", &rest))
        if (strcmp(word, last) != 0)
            kept = path_of("%s%s%s", kept.text, last[0] ? " " : "", word);
    return kept;
}

/* A message may name the line of the runtime's source that raised it, as in "pool.cc:79". That and
 * the words after it then say more than the words before it, which name the op. */
static void add_exception(json_t *print, const char *message) {
    regex_t pattern;
    regmatch_t found;
    require(regcomp(&pattern, "[A-Za-z0-9_]+\\.(c|cc|cpp|cu|h|hpp|py|rs):[0-9]+", REG_EXTENDED) ==
            0);
    bool has_place = regexec(&pattern, message, 1, &found, 0) == 0;
    regfree(&pattern);
    if (has_place)
        set_printable(
            print, "raised_at",
            path_of("%.*s", (int)(found.rm_eo - found.rm_so), message + found.rm_so).text);
    char words[GIST_BYTES];
    write_gist(words, sizeof words, has_place ? message + found.rm_eo : message);
    set_printable(print, "exception", without_repeats(words).text);
    if (!strpbrk(message, "0123456789'\""))
        json_object_set_new(print, "is_fixed_text", json_true());
}

/* Such a failure shows a wrong address, and its form depends on what happens to lie there. */
static bool is_memory_fault(const verdict *v) {
    return v->outcome == OUTCOME_CRASH || v->mismatch == MISMATCH_UNWRITTEN ||
           v->mismatch == MISMATCH_DIRTY_PADDING;
}

/* Arithmetic cannot turn a NaN into an infinity. A clamp of the result can, and a library that has
 * one mostly ends all its kernels with it. The NaN may be one that the contract only allows. */
static void add_clamp(json_t *print, const verdict *v, ls_op op) {
    bool is_arithmetic = op == LS_OP_ADD || op == LS_OP_SUB || op == LS_OP_MUL || op == LS_OP_DIV ||
                         op == LS_OP_MATMUL || op == LS_OP_LINEAR || op == LS_OP_CONV ||
                         op == LS_OP_AVG_POOL || op == LS_OP_SOFTMAX ||
                         family_of(op) == LS_OP_REDUCE_SUM;
    const shown_cell *cell = v->table.cells;
    if (is_arithmetic && v->table.shown > 0 && isinf(cell->got) &&
        (v->mismatch == MISMATCH_NAN_LOST || cell->allows_nan))
        set_printable(print, "clamped_to", cell->got > 0 ? "inf" : "-inf");
}

json_t *fingerprint_of(const witness *w, const signature *cause, const char *long_axes) {
    const verdict *v = &w->seen.verdict;
    json_t *print = required(json_pack("{sb sb}", NEEDS_EMPTY, cause->needs_empty,
                                       NEEDS_SPECIAL_VALUES, cause->needs_special_values));
    set_printable(print, "signature", cause->text);
    set_printable(print, "kind", cause->kind);
    set_printable(print, "ops", cause->ops);
    set_printable(print, "needs", cause->needs);
    set_printable(print, "last_op", ls_ops[cause->last_op].name);
    if (cause->op_nodes > 1)
        json_object_set_new(print, "is_pattern", json_true());
    if (is_memory_fault(v))
        json_object_set_new(print, "is_memory_fault", json_true());
    if (w->is_unfinished || w->tries > 1)
        json_object_set_new(print, "is_rough", json_true());
    add_clamp(print, v, cause->last_op);
    if (exception_of(v))
        add_exception(print, w->exception);
    // The innermost frame alone may be a helper that many kernels share.
    if (v->outcome == OUTCOME_CRASH && w->cause.frames[0][0])
        set_printable(print, "frames",
                      path_of("%s %s", w->cause.frames[0], w->cause.frames[1]).text);
    if (has_template(w->order.terms))
        json_object_set_new(print, "is_of_template", json_true());
    if (has_template(w->order.terms) && long_axes)
        set_printable(print, "long_axes", long_axes);
    return print;
}
