#include "triage/harm.h"

#include "oracle/check/record.h"
#include "oracle/check/verdict.h"
#include "triage/evidence.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The product of two numbers within these bounds is still a normal F32. */
#define HUGE_NUMBER 0x1p63F
#define TINY_NUMBER 0x1p-63F

const harm_info harm_table[HARM_TOTAL] = {
    [HARM_WRONG_VALUE] = {"wrong-value", "Wrong results on ordinary data"},
    [HARM_CRASH] = {"crash", "Crashes, hangs and stray writes"},
    [HARM_UNWRITTEN] = {"unwritten", "Unwritten cells"},
    [HARM_SPECIAL_VALUES] = {"special-values", "Wrong results with special values"},
    [HARM_EMPTY] = {"empty", "Wrong results with empty tensors"},
    [HARM_EXCEPTION] = {"exception", "Exceptions and wrong errors"},
    [HARM_ROUNDING] = {"rounding", "Rounding and rewrites"},
    [HARM_UNREPRODUCED] = {"unreproduced", "Seen by an engine, but not since"},
};

static mismatch mismatch_named(const char *kind) {
    for (mismatch each = MISMATCH_NONE + 1; each < MISMATCH_TOTAL; each++)
        if (strcmp(mismatch_table[each].name, kind) == 0)
            return each;
    return MISMATCH_NONE;
}

bool is_kind_of_special_values(const char *kind) {
    mismatch how = mismatch_named(kind);
    return how == MISMATCH_NAN_LOST || how == MISMATCH_NAN_PAYLOAD || how == MISMATCH_ZERO_SIGN ||
           how == MISMATCH_FLUSHED || how == MISMATCH_SATURATED || how == MISMATCH_OVERFLOWED;
}

/* A record from before these keys has only its signature and its kind to go by. */
bool needs_empty(const json_t *record) {
    const json_t *stored = json_object_get(record, NEEDS_EMPTY);
    return stored ? json_is_true(stored) : strstr(text_at(record, "signature"), ": empty") != NULL;
}

bool needs_special_values(const json_t *record) {
    return json_is_true(json_object_get(record, NEEDS_SPECIAL_VALUES)) ||
           is_kind_of_special_values(text_at(record, "kind"));
}

bool needs_ordinary_data_only(const json_t *record) {
    return !needs_empty(record) && !needs_special_values(record);
}

static bool has_outcome(const json_t *record, outcome how) {
    return strcmp(text_at(record, "outcome"), outcome_table[how].name) == 0;
}

/* A cell of a narrow type that was never written looks like any other wrong value. The same failure
 * in F32 shows what it is. */
static bool is_unwritten_nearby(const json_t *record) {
    size_t index;
    json_t *print;
    json_array_foreach(json_object_get(record, EVIDENCE), index, print) {
        if (mismatch_named(text_at(print, "kind")) == MISMATCH_UNWRITTEN)
            return true;
    }
    return false;
}

harm harm_of(const json_t *record) {
    const char *kind = text_at(record, "kind");
    mismatch how = mismatch_named(kind);
    if (has_outcome(record, OUTCOME_CRASH) || has_outcome(record, OUTCOME_HANG) ||
        how == MISMATCH_CHANGED_INPUT || how == MISMATCH_DIRTY_PADDING ||
        how == MISMATCH_CHANGED_CONTROL)
        return HARM_CRASH;
    if (how == MISMATCH_UNWRITTEN || (how == MISMATCH_WRONG_VALUE && is_unwritten_nearby(record)))
        return HARM_UNWRITTEN;
    if (how == MISMATCH_REFUSAL || has_outcome(record, OUTCOME_REFUSED))
        return HARM_EXCEPTION;
    if (how == MISMATCH_ROUNDING || strcmp(kind, "rewrite") == 0)
        return HARM_ROUNDING;
    if (strcmp(kind, "unreproduced") == 0)
        return HARM_UNREPRODUCED;
    if (needs_empty(record))
        return HARM_EMPTY;
    return needs_special_values(record) ? HARM_SPECIAL_VALUES : HARM_WRONG_VALUE;
}

int harm_rank_of(const json_t *record) {
    return 1 + 2 * (int)harm_of(record) + !needs_ordinary_data_only(record);
}

const char *special_value_phrase(ls_type type, float cell) {
    if (!ls_is_float(type))
        return NULL;
    if (!isfinite(cell))
        return isnan(cell) ? "a NaN" : "an infinity";
    if (cell == 0)
        return signbit(cell) ? "a negative zero" : NULL;
    // The subnormals of an 8-bit float are everyday numbers, such as 0.01.
    if (fabsf(cell) < ls_types[type].least_normal && ls_types[type].bytes > 1)
        return "a subnormal";
    if (fabsf(cell) < TINY_NUMBER)
        return "a tiny number";
    if (fabsf(cell) == ls_types[type].most)
        return "the largest number";
    return fabsf(cell) > HUGE_NUMBER ? "a huge number" : NULL;
}

static const char *special_cell_in(const case_node *source) {
    ls_shape shape = source_shape(source);
    int64_t count = ls_is_float(shape.type) ? ls_shape_count(&shape) : 0;
    if (count == 0 || (source->data.kind == DATA_FILE && !source->data.file->bytes))
        return NULL;
    // Among many uniform numbers of a narrow type, some are subnormal by chance.
    if (source->data.kind == DATA_UNIFORM && source->data.patch_count == 0 &&
        !source->values.has_range)
        return NULL;
    float *cells = required(calloc((size_t)count, sizeof *cells));
    source_fill(source, count, 0, cells);
    const char *phrase = NULL;
    for (int64_t i = 0; !phrase && i < count; i++)
        phrase = special_value_phrase(shape.type, cells[i]);
    free(cells);
    return phrase;
}

const char *special_values_in(const test_case *c, bool with_graph) {
    const char *phrase = NULL;
    for (const case_node *node = c->nodes; !phrase && node < c->nodes + c->node_count; node++) {
        if (ls_op_is_bound(node->op) || (with_graph && node->op == LS_OP_CONST))
            phrase = special_cell_in(node);
        for (ls_key key = 0; with_graph && !phrase && (int)key < LS_KEY_TOTAL; key++)
            if (ls_keys[key].kind == LS_KIND_WORD && ls_attrs_hold(&node->attrs, node->op, key))
                phrase = special_value_phrase(LS_F32, node->attrs.of[key].word);
    }
    return phrase;
}
