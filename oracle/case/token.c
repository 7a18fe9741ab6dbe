#include "oracle/case/token.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* These avoid <ctype.h>, whose classes change with the locale. */
static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static char lower_case(char c) {
    if (c >= 'A' && c <= 'Z')
        c += 'a' - 'A';
    return c;
}

static bool is_name_character(char c) {
    return (lower_case(c) >= 'a' && lower_case(c) <= 'z') || is_digit(c) || c == '_';
}

static bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

static bool sees(const lexer *state, char first, char second) {
    return state->end - state->next >= 2 && state->next[0] == first && state->next[1] == second;
}

static bool sees_atom(const lexer *state) {
    if (state->next == state->end)
        return false;
    char c = *state->next;
    return is_name_character(c) || c == '.' || c == '+' || (c == '-' && !sees(state, '-', '>'));
}

lexer lexer_start(const char *text, size_t length) {
    const char *start = length >= 3 && memcmp(text, BYTE_ORDER_MARK, 3) == 0 ? text + 3 : text;
    return (lexer){.next = start, .end = text + length, .line_start = start, .line = 1};
}

static void pass_line_end(lexer *state) {
    state->next += sees(state, '\r', '\n') ? 2 : 1;
    state->line_start = state->next;
    state->line++;
}

static void skip_blanks(lexer *state) {
    while (state->next < state->end) {
        char c = *state->next;
        if (c == '#')
            while (state->next < state->end && !is_line_end(*state->next))
                state->next++;
        else if (c == ' ' || c == '\t' || c == '\f')
            state->next++;
        else if (state->in_braces && is_line_end(c))
            pass_line_end(state);
        else
            return;
    }
}

/* The length of the string that starts here, or 0 if it is not closed on its line. */
static size_t string_length(const lexer *state) {
    for (const char *at = state->next + 1; at < state->end && !is_line_end(*at); at++) {
        if (*at == '"')
            return (size_t)(at + 1 - state->next);
        at += *at == '\\' && at + 1 < state->end && !is_line_end(at[1]);
    }
    return 0;
}

static int take_token(lexer *state) {
    if (state->next == state->end)
        return TOKEN_END;
    char c = *state->next;
    if (is_line_end(c)) {
        pass_line_end(state);
        return TOKEN_NEWLINE;
    }
    if (sees(state, '-', '>')) {
        state->next += 2;
        return TOKEN_ARROW;
    }
    size_t quoted = c == '"' ? string_length(state) : 0;
    if (quoted > 0) {
        state->next += quoted;
        return TOKEN_STRING;
    }
    if (sees_atom(state)) {
        while (sees_atom(state))
            state->next++;
        return TOKEN_ATOM;
    }
    state->next++;
    if (c == '{' || c == '}')
        state->in_braces = c == '{';
    return c != '\0' && strchr("=[]{},:", c) ? c : TOKEN_STRAY;
}

token lexer_next(lexer *state) {
    skip_blanks(state);
    token t = {.text = state->next,
               .at = {state->line, (int)(state->next - state->line_start) + 1}};
    t.kind = take_token(state);
    t.length = (size_t)(state->next - t.text);
    return t;
}

bool token_is(const token *t, const char *keyword) {
    if (t->kind != TOKEN_ATOM)
        return false;
    for (size_t i = 0; i < t->length; i++)
        if (lower_case(t->text[i]) != keyword[i])
            return false;
    return keyword[t->length] == '\0';
}

bool token_is_name(const token *t) {
    if (t->kind != TOKEN_ATOM || is_digit(t->text[0]))
        return false;
    for (size_t i = 0; i < t->length; i++)
        if (!is_name_character(t->text[i]))
            return false;
    return true;
}

bool text_looks_like_case(const char *text, size_t length) {
    lexer state = lexer_start(text, length);
    token first = lexer_next(&state);
    while (first.kind == TOKEN_NEWLINE)
        first = lexer_next(&state);
    token version = lexer_next(&state);
    int after = lexer_next(&state).kind;
    return token_is(&first, "lockstep") && version.kind == TOKEN_ATOM &&
           is_digit(version.text[0]) && (after == TOKEN_NEWLINE || after == TOKEN_END);
}
