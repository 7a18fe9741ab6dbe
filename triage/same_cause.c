#include "triage/same_cause.h"

#include "oracle/check/record.h"
#include "oracle/support/files.h"
#include "triage/evidence.h"
#include "triage/families.h"
#include "triage/harm.h"
#include "triage/traits.h"

#include <string.h>

enum {
    TELLING_WORDS = 5, /* A shorter message, such as "AssertionError", may stand for any cause. */
    FIXED_WORDS = 8,   /* A message this long that is always the same comes from one check. */
};

/* What the reducer often fails to take away, though the bug does not need it. */
#define TRAITS_IN_PASSING                                                                          \
    (TRAITS_OF_SIZE | TRAITS_OF_TYPE | 1U << TRAIT_RANK_3 | 1U << TRAIT_RANK_4 | 1U << TRAIT_CONST)

static bool has_word(const char *list, const char *word) {
    return strstr(path_of(" %s ", list).text, path_of(" %s ", word).text) != NULL;
}

static bool is_trait_among(const char *word, unsigned traits) {
    for (trait t = 0; t < TRAIT_TOTAL; t++)
        if (traits >> t & 1 && strcmp(trait_name(t), word) == 0)
            return true;
    return false;
}

/* Whether each word that `part` has at a key is among those of `whole`, or is an ignored trait. */
static bool is_within(const json_t *part, const json_t *whole, const char *key, unsigned ignored) {
    path words = path_of("%s", text_at(part, key));
    for (char *rest, *word = strtok_r(words.text, " ", &rest); word;
         word = strtok_r(NULL, " ", &rest))
        if (!is_trait_among(word, ignored) && !has_word(text_at(whole, key), word))
            return false;
    return true;
}

static bool agree_in(const json_t *a, const json_t *b, const char *key) {
    const json_t *first = json_object_get(a, key);
    const json_t *second = json_object_get(b, key);
    return first == second || json_equal(first, second);
}

static bool need_the_same(const json_t *a, const json_t *b, unsigned ignored) {
    return is_within(a, b, "needs", ignored) && is_within(b, a, "needs", ignored) &&
           agree_in(a, b, NEEDS_SPECIAL_VALUES);
}

static bool are_nested(const json_t *a, const json_t *b, const char *key, unsigned ignored) {
    return is_within(a, b, key, ignored) || is_within(b, a, key, ignored);
}

static bool is_set(const json_t *print, const char *key) {
    return json_is_true(json_object_get(print, key));
}

static int count_words(const char *text) {
    int count = text[0] != '\0';
    for (; *text; text++)
        count += *text == ' ';
    return count;
}

/* A message that many checks could give is trusted only if the cases are alike too. */
static bool raise_the_same(const json_t *a, const json_t *b) {
    if (!json_object_get(a, "exception") || !agree_in(a, b, "exception") ||
        !agree_in(a, b, "raised_at") || !agree_in(a, b, NEEDS_EMPTY))
        return false;
    int words = count_words(text_at(a, "exception"));
    return json_object_get(a, "raised_at") ||
           (words >= FIXED_WORDS && is_set(a, "is_fixed_text") && is_set(b, "is_fixed_text")) ||
           (words >= TELLING_WORDS &&
            are_nested(a, b, "needs", TRAITS_OF_RANK | TRAITS_OF_TYPE | 1U << TRAIT_FUSED) &&
            (are_nested(a, b, "ops", 0) || is_set(a, NEEDS_EMPTY)));
}

/* Beside other ops, the plainest ones mostly stand for "any op here", and are left out. */
static op_set families_in(const json_t *print) {
    op_set families = NO_OPS;
    for (ls_op op = 0; (int)op < LS_OP_TOTAL; op++)
        if (has_word(text_at(print, "ops"), ls_ops[op].name))
            ops_add(&families, family_of(op));
    op_set plainest =
        ops_union(only_op(LS_OP_NEG), ops_union(only_op(LS_OP_FLATTEN), only_op(LS_OP_RESHAPE)));
    op_set others = ops_without(families, plainest);
    return ops_any(others) ? others : families;
}

static bool are_kin(const json_t *a, const json_t *b) {
    return !ops_any(ops_without(families_in(a), families_in(b))) &&
           !ops_any(ops_without(families_in(b), families_in(a)));
}

static bool fail_alike(const json_t *a, const json_t *b) {
    return agree_in(a, b, "kind") && agree_in(a, b, "exception") && agree_in(a, b, "frames");
}

/* Whether two failures differ only in what cannot tell causes apart. */
static bool differ_only_in_passing(const json_t *a, const json_t *b, bool share_a_culprit) {
    // One wrong rewrite gives a wrong value at some shapes, and an exception at others.
    if (share_a_culprit && text_at(a, "ops")[0] && agree_in(a, b, "ops") && need_the_same(a, b, 0))
        return true;
    if (!fail_alike(a, b))
        return false;
    // One bug shows at many sizes of a template, but a long row does not explain a long column.
    if (json_object_get(a, "long_axes") && json_object_get(b, "long_axes"))
        return agree_in(a, b, "ops") && need_the_same(a, b, TRAITS_OF_SIZE) &&
               are_nested(a, b, "long_axes", 0);
    // Runtimes spell each kind of selection with their `where`.
    if (are_kin(a, b) && ops_have(families_in(a), LS_OP_WHERE) && !agree_in(a, b, "ops") &&
        need_the_same(a, b, 0))
        return true;
    return share_a_culprit && (are_kin(a, b) || are_nested(a, b, "ops", 0)) &&
           need_the_same(a, b, TRAITS_OF_RANK | 1U << TRAIT_FUSED);
}

static bool has_kind(const json_t *print, mismatch kind) {
    return strcmp(text_at(print, "kind"), mismatch_table[kind].name) == 0;
}

/* Whether the runtime went wrong in its addresses or its shapes, and not in its arithmetic. */
static bool is_structural(const json_t *print) {
    return is_set(print, "is_memory_fault") || json_object_get(print, "exception") ||
           has_kind(print, MISMATCH_WRONG_SHAPE);
}

/* A layout for all sources, and one for a single source, are two ways to say the same. */
static bool needs_a_layout(const json_t *print) {
    for (trait t = 0; t < TRAIT_TOTAL; t++)
        if (TRAITS_OF_LAYOUT >> t & 1 && has_word(text_at(print, "needs"), trait_name(t)))
            return true;
    return false;
}

/* One wrong address or shape is a crash at some sizes, and an exception or a wrong value at others.
 * So two such failures are one if the same unusual thing, such as a layout, sets both off. */
static bool share_a_trigger(const json_t *a, const json_t *b) {
    if (!agree_in(a, b, "ops") || !need_the_same(a, b, TRAITS_IN_PASSING | TRAITS_OF_LAYOUT) ||
        (json_object_get(a, "exception") && json_object_get(b, "exception")))
        return false;
    unsigned usual = TRAITS_IN_PASSING | 1U << TRAIT_BROADCAST | 1U << TRAIT_FUSED;
    if (needs_a_layout(a) == needs_a_layout(b) && !is_within(a, NULL, "needs", usual))
        return is_structural(a) || is_structural(b) || fail_alike(a, b);
    // A fused kernel is the op's own code, where the plain ops may stand for code that all share.
    return has_word(text_at(a, "needs"), trait_name(TRAIT_FUSED)) && is_set(a, "is_memory_fault") &&
           is_set(b, "is_memory_fault");
}

/* Ops that fail only together are mostly a pattern that one rewrite or one fused kernel takes. */
static bool share_a_pattern(const json_t *a, const json_t *b) {
    if (!is_set(a, "is_pattern") || !is_set(b, "is_pattern") || !fail_alike(a, b) ||
        !need_the_same(a, b, TRAITS_IN_PASSING | 1U << TRAIT_RANK_6 | 1U << TRAIT_BROADCAST))
        return false;
    return agree_in(a, b, "ops") ||
           (is_structural(a) && (agree_in(a, b, "last_op") || are_nested(a, b, "ops", 0)) &&
            !has_word(text_at(a, "ops"), ls_ops[LS_OP_GRADIENT].name));
}

static bool share_a_clamp(const json_t *a, const json_t *b) {
    return json_object_get(a, "clamped_to") && agree_in(a, b, "clamped_to");
}

/* Whether a flaky failure, or one whose reduction ran out of time, holds all that another needs. */
static bool may_shrink_to(const json_t *rough, const json_t *small) {
    return is_set(rough, "is_rough") && !is_set(small, "is_rough") && text_at(small, "ops")[0] &&
           fail_alike(rough, small) && is_within(small, rough, "ops", 0) &&
           is_within(small, rough, "needs", TRAITS_OF_SIZE | TRAITS_OF_RANK);
}

static bool prints_match(const json_t *a, const json_t *b, bool share_a_culprit) {
    if (signature_matches(a, text_at(b, "signature")) ||
        signature_matches(b, text_at(a, "signature")))
        return true;
    if (!json_object_get(a, "ops") || !json_object_get(b, "ops"))
        return false;
    if ((json_object_get(a, "frames") && agree_in(a, b, "frames")) || raise_the_same(a, b) ||
        differ_only_in_passing(a, b, share_a_culprit))
        return true;
    // All the cases of a template have its ops, so those say nothing of the cause. A rough finding
    // with further ops takes in no newcomer, since it might take in one for each of its ops.
    return !is_set(b, "is_of_template") &&
           (share_a_trigger(a, b) || share_a_pattern(a, b) || share_a_clamp(a, b) ||
            may_shrink_to(b, a) || (agree_in(a, b, "ops") && may_shrink_to(a, b)));
}

/* A record without evidence stands for its own fingerprint, and matches only by its signature. */
static const json_t *print_at(const json_t *record, size_t index) {
    const json_t *evidence = json_object_get(record, EVIDENCE);
    if (evidence)
        return json_array_get(evidence, index);
    return index == 0 ? record : NULL;
}

bool have_same_cause(const json_t *filed, const json_t *newcomer) {
    const char *culprit = text_at(filed, "culprit");
    if (!signature_blames(text_at(filed, "signature"), text_at(newcomer, "signature")) ||
        strcmp(culprit, text_at(newcomer, "culprit")) != 0)
        return false;
    for (size_t i = 0; print_at(filed, i); i++)
        for (size_t j = 0; print_at(newcomer, j); j++)
            if (prints_match(print_at(filed, i), print_at(newcomer, j), culprit[0]))
                return true;
    return false;
}
