#include "oracle/case/word_text.h"

#include "lib/ref/convert.h"
#include "lib/tensor/word.h"
#include "oracle/case/packed.h"

#include <ctype.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#define AMBIGUOUS(count)                                                                           \
    "is ambiguous: raw bits are 0x and exactly " count " hex digits, with no sign, and a "         \
    "hexadecimal float has an exponent, as in 0x1.8p0"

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
static float round_carefully(ls_type type, const char *text, char **end) {
    fesetround(FE_DOWNWARD);
    double below = strtod(text, end);
    fesetround(FE_UPWARD);
    double above = strtod(text, end);
    fesetround(FE_TONEAREST);
    uint64_t bits;
    memcpy(&bits, &below, sizeof bits);
    volatile double odd = bits & 1 ? below : above; // volatile: round only after the mode is back
    return ls_ref_round(type, odd);
}

/* Rounding twice goes wrong only if the double is halfway between two words. Such a double is no
 * word itself, and has at most one bit more than a float. */
static float round_once(ls_type type, const char *text, char **end) {
    double nearest = strtod(text, end);
    float word = ls_ref_round(type, nearest);
    uint64_t bits;
    memcpy(&bits, &nearest, sizeof bits);
    uint64_t further_bits = bits & ((UINT64_C(1) << (DBL_MANT_DIG - FLT_MANT_DIG - 1)) - 1);
    return word == nearest || further_bits != 0 ? word : round_carefully(type, text, end);
}

static const char *read_raw_bits(ls_type type, const char *text, size_t length, float *word) {
    static const char *const ambiguous[] = {
        [1] = AMBIGUOUS("two"), [2] = AMBIGUOUS("four"), [4] = AMBIGUOUS("eight")};
    size_t digits = 2 * packed_size(type, 1);
    if (text[0] != '0' || length != 2 + digits ||
        strspn(text + 2, "0123456789abcdefABCDEF") != digits)
        return ambiguous[digits / 2];
    *word = unpacked_cell(type, strtoul(text, NULL, 16));
    return NULL;
}

static const char *read_integer(ls_type type, const char *text, size_t length, float *word) {
    static const char *const unfit[LS_TYPE_TOTAL] = {
        [LS_I8] = "is no i8, which is a decimal integer from -128 to 127",
        [LS_U8] = "is no u8, which is a decimal integer from 0 to 255",
        [LS_I32] = "is no i32, which is a decimal integer from -2^31 to 2^31 - 1",
        [LS_I64] =
            "is no i64 that Lockstep can hold: a decimal integer of at most 2^31 - 1 in size",
        [LS_BOOL] = "is no bool, which is 0 or 1"};
    char *end = NULL;
    int64_t value = strtoll(text, &end, 10);
    *word = ls_integer_cell(value);
    bool fits = (double)value >= ls_types[type].least && (double)value <= ls_types[type].most;
    return fits && end == text + length ? NULL : unfit[type];
}

const char *word_read(ls_type type, const char *text, size_t length, float *word) {
    if (!ls_is_float(type))
        return read_integer(type, text, length, word);
    uint32_t sign = text[0] == '-' ? LS_WORD_SIGN : 0;
    const char *body = text + (text[0] == '-' || text[0] == '+');
    size_t body_length = length - (size_t)(body - text);

    bool infinite = body_length == 3 && strncasecmp(body, "inf", 3) == 0;
    if (infinite || (body_length == 3 && strncasecmp(body, "nan", 3) == 0)) {
        *word = ls_cell_of(sign | (infinite ? LS_WORD_INFINITY : LS_WORD_NAN));
        return is_value_of(type, *word) ? NULL : "is no f8e4m3, which has no infinities";
    }
    if (body_length >= 2 && strncasecmp(body, "0x", 2) == 0 && !memchr(body, 'p', body_length) &&
        !memchr(body, 'P', body_length))
        return read_raw_bits(type, text, length, word);

    char *end = NULL;
    if (isdigit((unsigned char)body[0]) || body[0] == '.')
        *word = round_once(type, text, &end);
    if (end != text + length)
        return "is not a word: write a number, inf, nan, or raw bits such as 0x7fc00001";
    return NULL;
}

word_text cell_format_bits(ls_type type, float cell) {
    // Not snprintf, which would take most of the time that a large model needs.
    word_text result = {"0x"};
    uint64_t bits = packed_bits(type, cell);
    for (int digit = 2 * ls_types[type].bytes; digit > 0; digit--, bits >>= 4)
        result.text[1 + digit] = "0123456789abcdef"[bits & 0xf];
    return result;
}

word_text cell_format(ls_type type, float cell) {
    if (ls_is_float(type))
        return isnan(cell) && ls_word_of(cell) != LS_WORD_NAN ? cell_format_bits(type, cell)
                                                              : word_format(cell);
    word_text result = {"past 32 bits"};
    if (type != LS_I64 || ls_integer_of(cell) != LS_I64_OVERFLOW)
        snprintf(result.text, sizeof result.text, "%d", ls_integer_of(cell));
    return result;
}

word_text word_format(float word) {
    if (isnan(word))
        return ls_word_of(word) == LS_WORD_NAN ? (word_text){"nan"}
                                               : cell_format_bits(LS_F32, word);
    // %g drops trailing zeros, so for a normal number FLT_DIG digits stand for all the fewer ones.
    word_text result;
    // Small integers are the commonest words, and %d is far quicker.
    if (word != 0 && fabsf(word) < 1e6F && word == truncf(word)) {
        snprintf(result.text, sizeof result.text, "%d", (int)word);
        return result;
    }
    for (int digits = isnormal(word) ? FLT_DIG : 1;; digits++) {
        snprintf(result.text, sizeof result.text, "%.*g", digits, (double)word);
        if (digits == FLT_DECIMAL_DIG || strtof(result.text, NULL) == word)
            return result;
    }
}
