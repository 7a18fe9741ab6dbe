/* The parts that statements are made of. Each parse_* consumes its part, or fills in the error and
 * returns false. */
#pragma once

#include "oracle/case/error.h"
#include "oracle/case/token.h"

typedef struct parser {
    lexer lexer;
    token now, next;
    const char *consumed; /* the end of the token before `now` */
    test_case *result;
    case_error *error;
    domain values; /* What the words that are being parsed must be. */
    int format;    /* the file's format version, once its first statement is read */
} parser;

/* `text[length]` must be a NUL. `result` holds any lists that are parsed. */
parser parser_start(const char *text, size_t length, test_case *result, case_error *error);

/* Consumes the current token, and returns it. */
token parser_advance(parser *p);
bool parser_accept(parser *p, int kind);

void parser_complain(parser *p, position at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* These three record an error and yield false. */
#define parser_fail(p, at, ...) (parser_complain(p, at, __VA_ARGS__), false)
bool parser_unexpected(parser *p, const char *wanted);
bool parser_out_of_memory(parser *p);

/* For "%.*s": a token's text, cut short enough for a message. */
#define TOKEN_TEXT(t) (int)((t).length < 48 ? (t).length : 48), (t).text

/* A string that lives as long as the case, or NULL when out of memory. */
const char *parser_copy_name(parser *p, const token *name);

/* The index of the dim with that name, or -1. */
int64_t find_dim(const test_case *c, const token *name);

bool parse_punctuation(parser *p, int kind, const char *wanted);
bool parse_name(parser *p, token *name);

/* An integer beyond 64 bits saturates, and so still exceeds every limit. */
bool parse_integer(parser *p, int64_t *value);
bool parse_word(parser *p, float *word);
bool parse_integers(parser *p, ls_list *list);
bool parse_shape(parser *p, ls_list *extents);

/* Parses a shape, and records in `dims` (see case_node) which extents were written as dim names. */
bool parse_named_shape(parser *p, ls_list *extents, ls_list *dims);

/* Fails unless the file's format is at least `format`, which the next token needs. */
bool parser_needs_format(parser *p, int format);

bool parse_words(parser *p, word_list *words);

/* Parses `{ITEM, ...}`, which may end with a comma. */
bool parse_braced(parser *p, bool (*parse_item)(parser *, void *), void *list);

/* Whether the token, from `start` on, is one or more of `digits`. */
bool token_consists_of(const token *t, size_t start, const char *digits);

bool parse_hash(parser *p, uint64_t *hash);
/* Parses a type's name. The types that Lockstep lacks, such as f64, are refused as such. */
bool parse_type(parser *p, ls_type *type);

/* Parses the type that may stand before a shape, and makes it that of the words that follow. */
bool parse_type_of_words(parser *p);

bool parse_op(parser *p, ls_op *op);

/* Both also skip blank lines. parse_version reads the first statement of a file. */
bool parse_line_end(parser *p);
bool parse_version(parser *p, const char *keyword, int newest);
