#include "cli/sweep_words.h"

#include "cli/options.h"
#include "oracle/case/word_text.h"

#include <math.h>
#include <string.h>

ls_type parse_sweep_type(const char *option, const char *name, struct argp_state *state) {
    char all[128] = "";
    FOR_EACH_TYPE (type) {
        if (strcasecmp(name, ls_types[type].name) == 0)
            return type;
        append_name(all, sizeof all, ls_types[type].name);
    }
    argp_error(state, "in %s, `%s` is no type; choose from: %s", option, name, all);
    return LS_F32;
}

float parse_sweep_word(const char *option, ls_type type, const char *text,
                       struct argp_state *state) {
    float word = 0;
    const char *why = text[0] ? word_read(type, text, strlen(text), &word) : "is not a word";
    if (why)
        argp_error(state, "in %s, `%s` %s", option, text, why);
    return word;
}

static bool is_bits(const char *text) {
    return strncasecmp(text, "0x", 2) == 0 && !strpbrk(text, "pP");
}

/* A number past the largest of a type without infinities would round to a NaN. */
static float parse_end(ls_type type, const char *text, struct argp_state *state) {
    float word = parse_sweep_word("--range", type, text, state);
    if (!ls_is_float(type) || !isnan(word) || is_bits(text))
        return word;
    float number = parse_sweep_word("--range", LS_F32, text, state);
    return isnan(number) ? word : copysignf((float)ls_types[type].most, number);
}

word_range parse_range(ls_type type, char *text, struct argp_state *state) {
    char *dots = strstr(text, "..");
    char *middle = dots ? dots : strpbrk(text, ":,");
    if (!middle) {
        argp_error(state, "--range takes FROM:TO, such as -1:1, not `%s`", text);
        return (word_range){0};
    }
    *middle = '\0';
    const char *to = middle + (dots ? 2 : 1);
    // A plain 0 beside bits can only mean the bits 0.
    word_range words = {type, !is_bits(to) || !(is_bits(text) || strcmp(text, "0") == 0)};
    words.first = place_of(words, parse_end(type, text, state));
    uint64_t last = place_of(words, parse_end(type, to, state));
    if (words.first > last)
        argp_error(state, "in --range, %s comes after %s", text, to);
    words.count = last - words.first + 1;
    return words;
}

void parse_partners(sweep_plan *plan, char *list, struct argp_state *state) {
    for (char *rest, *text = strtok_r(list, ", \t", &rest); text;
         text = strtok_r(NULL, ", \t", &rest)) {
        if (plan->partner_count == SWEEP_MOST_PARTNERS)
            argp_error(state, "--partners takes at most %d words", SWEEP_MOST_PARTNERS);
        plan->partners[plan->partner_count++] =
            parse_sweep_word("--partners", plan->words.type, text, state);
    }
}
