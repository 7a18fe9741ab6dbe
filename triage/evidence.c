#include "triage/evidence.h"

#include "oracle/check/gist.h"
#include "oracle/check/record.h"
#include "oracle/support/files.h"
#include "triage/harm.h"
#include "triage/traits.h"

#include <regex.h>
#include <string.h>

enum {
    GIST_BYTES = 512,
    TELLING_WORDS = 5, /* A shorter message, such as "AssertionError", may stand for any cause. */
};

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
    set_printable(print, "exception", words);
}

json_t *fingerprint_of(const witness *w, const signature *cause, const char *long_axes) {
    const verdict *v = &w->seen.verdict;
    json_t *print = required(json_pack("{sb sb}", NEEDS_EMPTY, cause->needs_empty,
                                       NEEDS_SPECIAL_VALUES, cause->needs_special_values));
    set_printable(print, "signature", cause->text);
    set_printable(print, "kind", cause->kind);
    set_printable(print, "ops", cause->ops);
    set_printable(print, "needs", cause->needs);
    if (exception_of(v))
        add_exception(print, w->exception);
    // The innermost frame alone may be a helper that many kernels share.
    if (v->outcome == OUTCOME_CRASH && w->cause.frames[0][0])
        set_printable(print, "frames",
                      path_of("%s %s", w->cause.frames[0], w->cause.frames[1]).text);
    if (has_template(w->order.terms) && long_axes)
        set_printable(print, "long_axes", long_axes);
    return print;
}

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

static int count_words(const char *text) {
    int count = text[0] != '\0';
    for (; *text; text++)
        count += *text == ' ';
    return count;
}

/* A message that names no line is trusted only if the cases are alike too. */
static bool raise_the_same(const json_t *a, const json_t *b) {
    if (!json_object_get(a, "exception") || !agree_in(a, b, "exception") ||
        !agree_in(a, b, "raised_at") || !agree_in(a, b, NEEDS_EMPTY))
        return false;
    return json_object_get(a, "raised_at") ||
           (count_words(text_at(a, "exception")) >= TELLING_WORDS &&
            are_nested(a, b, "needs", TRAITS_OF_RANK | TRAITS_OF_TYPE | 1U << TRAIT_FUSED) &&
            (are_nested(a, b, "ops", 0) || json_is_true(json_object_get(a, NEEDS_EMPTY))));
}

/* The ops, with one name for all those of a family, which mostly share their code in a runtime. */
static path families_of(const json_t *print) {
    static const char *const families[] = {"max min", "reduce_max reduce_min argmax argmin"};
    path ops = path_of("%s", text_at(print, "ops"));
    path named = {""};
    for (char *rest, *op = strtok_r(ops.text, " ", &rest); op; op = strtok_r(NULL, " ", &rest)) {
        const char *name = op;
        for (size_t i = 0; i < sizeof families / sizeof *families; i++)
            name = has_word(families[i], op) ? families[i] : name;
        named = path_of("%s,%s", named.text, name);
    }
    return named;
}

/* Whether two failures differ only in what cannot tell causes apart. */
static bool differ_only_in_passing(const json_t *a, const json_t *b, bool share_a_culprit) {
    // One wrong rewrite gives a wrong value at some shapes, and an exception at others.
    if (share_a_culprit && text_at(a, "ops")[0] && agree_in(a, b, "ops") && need_the_same(a, b, 0))
        return true;
    if (!agree_in(a, b, "kind") || !agree_in(a, b, "exception") || !agree_in(a, b, "frames"))
        return false;
    // One bug shows at many sizes of a template, but a long row does not explain a long column.
    if (json_object_get(a, "long_axes") && json_object_get(b, "long_axes"))
        return agree_in(a, b, "ops") && need_the_same(a, b, TRAITS_OF_SIZE) &&
               are_nested(a, b, "long_axes", 0);
    bool are_kin = strcmp(families_of(a).text, families_of(b).text) == 0;
    return share_a_culprit && (are_kin || are_nested(a, b, "ops", 0)) &&
           need_the_same(a, b, TRAITS_OF_RANK | 1U << TRAIT_FUSED);
}

static bool prints_match(const json_t *a, const json_t *b, bool share_a_culprit) {
    if (signature_matches(a, text_at(b, "signature")) ||
        signature_matches(b, text_at(a, "signature")))
        return true;
    return json_object_get(a, "ops") && json_object_get(b, "ops") &&
           ((json_object_get(a, "frames") && agree_in(a, b, "frames")) || raise_the_same(a, b) ||
            differ_only_in_passing(a, b, share_a_culprit));
}

/* A record without evidence stands for its own fingerprint, and matches only by its signature. */
static const json_t *print_at(const json_t *record, size_t index) {
    const json_t *evidence = json_object_get(record, EVIDENCE);
    if (evidence)
        return json_array_get(evidence, index);
    return index == 0 ? record : NULL;
}

bool have_same_cause(const json_t *first, const json_t *second) {
    const char *culprit = text_at(first, "culprit");
    if (!signature_blames(text_at(first, "signature"), text_at(second, "signature")) ||
        strcmp(culprit, text_at(second, "culprit")) != 0)
        return false;
    for (size_t i = 0; print_at(first, i); i++)
        for (size_t j = 0; print_at(second, j); j++)
            if (prints_match(print_at(first, i), print_at(second, j), culprit[0]))
                return true;
    return false;
}
