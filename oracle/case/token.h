/* Cutting case text into tokens. Comments, blanks and a byte-order mark yield none. */
#pragma once

#include "oracle/case/case.h"

/* Punctuation of one character is its own kind. */
enum {
    TOKEN_ATOM = 256, /* a name, a keyword or a number */
    TOKEN_STRING,     /* With its quotes, and its escapes as they are written. */
    TOKEN_ARROW,
    TOKEN_NEWLINE,
    TOKEN_END,
    TOKEN_STRAY, /* a byte that no token starts with */
};

typedef struct token {
    int kind;
    const char *text;
    size_t length;
    position at;
} token;

typedef struct lexer {
    const char *next, *end;
    const char *line_start;
    int line;
    bool in_braces; /* inside braces, a line's end counts as a blank */
} lexer;

lexer lexer_start(const char *text, size_t length);
token lexer_next(lexer *state);

/* Whether the token is `keyword`, in any letter case. */
bool token_is(const token *t, const char *keyword);

/* Whether the token is a C identifier. */
bool token_is_name(const token *t);

/* Whether text, which may be cut short, starts with a `lockstep N` statement. */
bool text_looks_like_case(const char *text, size_t length);
