#include "oracle/check/gist.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

/* The length of the quoted or bracketed text at `at`, or 0. An apostrophe inside a word opens
 * nothing, and neither does a mark that is never closed. */
static size_t enclosed_length(const char *message, const char *at) {
    static const char opening[] = "'\"`[{";
    static const char closing[] = "'\"`]}";
    const char *mark = strchr(opening, *at);
    if (!mark || (*at == '\'' && at > message && isalpha((unsigned char)at[-1])))
        return 0;
    const char *end = strchr(at + 1, closing[mark - opening]);
    return end ? (size_t)(end - at) + 1 : 0;
}

void write_gist(char *text, size_t size, const char *message) {
    text[0] = '\0';
    size_t used = 0;
    for (const char *at = message; *at && *at != '\n';) {
        size_t enclosed = enclosed_length(message, at);
        size_t length = enclosed ? enclosed : strspn(at, LETTERS "0123456789/\\-.");
        size_t letters = strspn(at, LETTERS "-.");
        bool is_type = at == message && !enclosed && at[length] == ':' && !memchr(at, '/', length);
        if (is_type || (!enclosed && letters == length && strspn(at, LETTERS) > 0)) {
            size_t kept = length;
            while (kept > 0 && at[kept - 1] == '.')
                kept--;
            if (used + kept + 2 > size)
                break;
            used += (size_t)sprintf(text + used, "%s%.*s", used ? " " : "", (int)kept, at);
        }
        at += length > 0 ? length : 1;
    }
}

gist gist_of(const char *message) {
    gist result;
    write_gist(result.text, sizeof result.text, message);
    return result;
}
