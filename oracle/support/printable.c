#include "oracle/support/printable.h"

#include "oracle/support/status.h"

#include <locale.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#define REPLACEMENT "\xef\xbf\xbd"

char *printable(const char *text) {
    size_t left = strlen(text);
    char *copy = required(malloc(left * strlen(REPLACEMENT) + 1));
    char *end = copy;
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t before = uselocale(utf8);
    while (left > 0) {
        wchar_t character;
        size_t length = mbrtowc(&character, text, left, &(mbstate_t){0});
        bool valid = length <= left;
        if (valid && (iswprint((wint_t)character) || character == L'\t' || character == L'\n'))
            end = mempcpy(end, text, length);
        else
            end = stpcpy(end, REPLACEMENT);
        text += valid ? length : 1;
        left -= valid ? length : 1;
    }
    *end = '\0';
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    return copy;
}

void print_line(const char *format, ...) {
    char *raw;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&raw, format, arguments);
    va_end(arguments);
    char *line = printable(required(length < 0 ? NULL : raw));
    puts(line);
    free(line);
    free(raw);
}

void write_markup_text(FILE *out, const char *text) {
    char *shown = printable(text);
    for (const char *next = shown; *next; next++) {
        if (strchr("<>&\"'", *next))
            fprintf(out, "&#%d;", *next);
        else
            fputc(*next, out);
    }
    free(shown);
}

char *shell_word(const char *text) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+,-./:";
    if (text[0] && !text[strspn(text, plain)])
        return required(strdup(text));
    char *word = required(malloc(4 * strlen(text) + sizeof "''"));
    char *end = stpcpy(word, "'");
    for (; *text; text++)
        end = *text == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, text, 1);
    stpcpy(end, "'");
    return word;
}

count_text format_count(int64_t count) {
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%lld", (long long)count);
    count_text shown = {""};
    for (int i = 0, used = 0; i < length; i++) {
        if (i > (count < 0) && (length - i) % 3 == 0)
            shown.text[used++] = ',';
        shown.text[used++] = digits[i];
    }
    return shown;
}
