#include "oracle/case/word_text.h"

#include "lib/tensor/word.h"

#include <ctype.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

void word_scope_enter(word_scope *scope) {
    scope->plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    scope->callers_locale = uselocale(scope->plain);
    fegetenv(&scope->callers_environment);
    fesetenv(FE_DFL_ENV);
}

void word_scope_leave(const word_scope *scope) {
    fesetenv(&scope->callers_environment);
    uselocale(scope->callers_locale);
    if (scope->plain)
        freelocale(scope->plain);
}

/* strtof would do, but before glibc 2.41 it misrounds some subnormals, such as 0x1.000001p-150.
 * Of the two doubles around a number, the one with an odd last bit rounds to the same float as the
 * number does. */
static float round_once(const char *text, char **end) {
    fesetround(FE_DOWNWARD);
    double below = strtod(text, end);
    fesetround(FE_UPWARD);
    double above = strtod(text, end);
    fesetround(FE_TONEAREST);
    uint64_t bits;
    memcpy(&bits, &below, sizeof bits);
    volatile double odd = bits & 1 ? below : above; // volatile: round only after the mode is back
    return (float)odd;
}

static const char *read_raw_bits(const char *text, size_t length, float *word) {
    if (text[0] != '0' || length != 10 || strspn(text + 2, "0123456789abcdefABCDEF") != 8)
        return "is ambiguous: raw bits are 0x and exactly eight hex digits, with no sign, and a "
               "hexadecimal float has an exponent, as in 0x1.8p0";
    *word = ls_cell_of((uint32_t)strtoul(text, NULL, 16));
    return NULL;
}

const char *word_read(const char *text, size_t length, float *word) {
    uint32_t sign = text[0] == '-' ? LS_WORD_SIGN : 0;
    const char *body = text + (text[0] == '-' || text[0] == '+');
    size_t body_length = length - (size_t)(body - text);

    bool infinite = body_length == 3 && strncasecmp(body, "inf", 3) == 0;
    if (infinite || (body_length == 3 && strncasecmp(body, "nan", 3) == 0)) {
        *word = ls_cell_of(sign | (infinite ? LS_WORD_INFINITY : LS_WORD_NAN));
        return NULL;
    }
    if (body_length >= 2 && strncasecmp(body, "0x", 2) == 0 && !memchr(body, 'p', body_length) &&
        !memchr(body, 'P', body_length))
        return read_raw_bits(text, length, word);

    char *end = NULL;
    if (isdigit((unsigned char)body[0]) || body[0] == '.')
        *word = round_once(text, &end);
    if (end != text + length)
        return "is not a word: write a number, inf, nan, or raw bits such as 0x7fc00001";
    return NULL;
}

word_text word_format_bits(float word) {
    // Not snprintf, which would take most of the time that a large model needs.
    word_text result = {"0x"};
    for (int digit = 0; digit < 8; digit++)
        result.text[2 + digit] = "0123456789abcdef"[ls_word_of(word) >> (28 - 4 * digit) & 0xf];
    return result;
}

word_text word_format(float word) {
    if (isnan(word))
        return ls_word_of(word) == LS_WORD_NAN ? (word_text){"nan"} : word_format_bits(word);
    // %g drops trailing zeros, so for a normal number FLT_DIG digits stand for all the fewer ones.
    word_text result;
    for (int digits = isnormal(word) ? FLT_DIG : 1;; digits++) {
        snprintf(result.text, sizeof result.text, "%.*g", digits, (double)word);
        if (digits == FLT_DECIMAL_DIG || strtof(result.text, NULL) == word)
            return result;
    }
}
