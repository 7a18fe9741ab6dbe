#include "oracle/case/parser.h"

#include "oracle/case/word_text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

parser parser_start(const char *text, size_t length, test_case *result, case_error *error) {
    parser p = {lexer_start(text, length), .consumed = text, .result = result, .error = error};
    p.now = lexer_next(&p.lexer);
    p.next = lexer_next(&p.lexer);
    return p;
}

token parser_advance(parser *p) {
    token passed = p->now;
    p->consumed = passed.text + passed.length;
    p->now = p->next;
    p->next = lexer_next(&p->lexer);
    return passed;
}

bool parser_accept(parser *p, int kind) {
    if (p->now.kind != kind)
        return false;
    parser_advance(p);
    return true;
}

void parser_complain(parser *p, position at, const char *format, ...) {
    p->error->kind = CASE_SYNTAX;
    p->error->at = at;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(p->error->message, sizeof p->error->message, format, arguments);
    va_end(arguments);
}

bool parser_unexpected(parser *p, const char *wanted) {
    token t = p->now;
    unsigned char byte = (unsigned char)t.text[0];
    if (t.kind == TOKEN_NEWLINE || t.kind == TOKEN_END)
        return parser_fail(p, t.at, "expected %s, but the %s ends", wanted,
                           t.kind == TOKEN_END ? "file" : "line");
    if (byte == 0 || byte >= 0xfe)
        return parser_fail(
            p, t.at, "byte 0x%02x is not UTF-8 text; if this is UTF-16, save it as UTF-8", byte);
    if (byte < ' ' || byte > '~')
        return parser_fail(p, t.at,
                           "expected %s, but found byte 0x%02x; outside comments only plain ASCII "
                           "may stand (is this a typographic space or minus?)",
                           wanted, byte);
    return parser_fail(p, t.at, "expected %s, but found `%.*s`", wanted, TOKEN_TEXT(t));
}

bool parser_out_of_memory(parser *p) {
    *p->error = (case_error){CASE_LIMIT, p->now.at, "out of memory"};
    return false;
}

bool parse_punctuation(parser *p, int kind, const char *wanted) {
    return parser_accept(p, kind) || parser_unexpected(p, wanted);
}

bool parse_name(parser *p, token *name) {
    *name = p->now;
    return parse_punctuation(p, token_is_name(name) ? TOKEN_ATOM : 0, "a name");
}

bool token_consists_of(const token *t, size_t start, const char *digits) {
    size_t end = start;
    while (t->kind == TOKEN_ATOM && end < t->length && strchr(digits, t->text[end]))
        end++;
    return end > start && end == t->length;
}

bool parse_integer(parser *p, int64_t *value) {
    const char *text = p->now.text;
    if (!token_consists_of(&p->now, text[0] == '-' || text[0] == '+', "0123456789"))
        return parser_unexpected(p, "a decimal integer");
    *value = strtoll(parser_advance(p).text, NULL, 10);
    return true;
}

bool parse_hash(parser *p, uint64_t *hash) {
    if (p->now.length != 16 || !token_consists_of(&p->now, 0, "0123456789abcdefABCDEF"))
        return parser_unexpected(p, "a hash of 16 hex digits");
    *hash = strtoull(parser_advance(p).text, NULL, 16);
    return true;
}

bool parse_word(parser *p, float *word) {
    if (p->now.kind != TOKEN_ATOM)
        return parser_unexpected(p, "a word");
    token t = parser_advance(p);
    const char *why = word_read(p->values.type, t.text, t.length, word);
    if (!why && p->values.has_range && !domain_holds(p->values, *word))
        why = "is outside the source's range";
    return !why || parser_fail(p, t.at, "`%.*s` %s", TOKEN_TEXT(t), why);
}

int64_t find_dim(const test_case *c, const token *name) {
    for (size_t i = 0; i < c->dim_count; i++)
        if (strlen(c->dims[i].name) == name->length &&
            memcmp(c->dims[i].name, name->text, name->length) == 0)
            return (int64_t)i;
    return -1;
}

const char *parser_copy_name(parser *p, const token *name) {
    char *copy = ls_arena_new(&p->result->arena, name->length + 1, 1);
    return copy ? memcpy(copy, name->text, name->length) : NULL;
}

static bool parse_extent(parser *p, int64_t *extent, int64_t *dim) {
    token written = p->now;
    const test_case *c = p->result;
    if (p->format < 2 || !token_is_name(&written))
        return parse_integer(p, extent) &&
               (*extent >= 0 || parser_fail(p, written.at, "an extent cannot be negative"));
    *dim = find_dim(c, &written);
    if (*dim < 0)
        return parser_fail(p, written.at, "no earlier `dim` is called `%.*s`", TOKEN_TEXT(written));
    *extent = c->dims[*dim].value;
    return parser_accept(p, TOKEN_ATOM);
}

/* Parses `[A, B, ...]`. The items are extents if `dims` is not NULL, and otherwise any integers. */
static bool parse_bracketed(parser *p, ls_list *list, ls_list *dims) {
    *list = (ls_list){0};
    if (!parse_punctuation(p, '[', dims ? "a shape such as [2,3]" : "a list such as [1,0]"))
        return false;
    if (parser_accept(p, ']'))
        return true;
    do {
        int64_t item = 0;
        int64_t dim = -1;
        if (!(dims ? parse_extent(p, &item, &dim) : parse_integer(p, &item)))
            return false;
        if (!case_list_append(p->result, list, item) ||
            (dims && p->result->dim_count > 0 && !case_list_append(p->result, dims, dim)))
            return parser_out_of_memory(p);
    } while (parser_accept(p, ','));
    return parse_punctuation(p, ']', "`,` or `]`");
}

bool parse_integers(parser *p, ls_list *list) {
    return parse_bracketed(p, list, NULL);
}

bool parse_named_shape(parser *p, ls_list *extents, ls_list *dims) {
    *dims = (ls_list){0};
    return parse_bracketed(p, extents, dims);
}

bool parse_shape(parser *p, ls_list *extents) {
    return parse_named_shape(p, extents, &(ls_list){0});
}

bool parser_needs_format(parser *p, int format) {
    return p->format >= format ||
           parser_fail(p, p->now.at, "`%.*s` needs `lockstep %d` as the first statement",
                       TOKEN_TEXT(p->now), format);
}

bool parse_braced(parser *p, bool (*parse_item)(parser *, void *), void *list) {
    position opening = p->now.at;
    if (!parse_punctuation(p, '{', "`{`"))
        return false;
    while (!parser_accept(p, '}')) {
        if (p->now.kind == TOKEN_END)
            return parser_fail(p, opening, "this `{` is never closed");
        if (!parse_item(p, list))
            return false;
        if (p->now.kind != '}' && p->now.kind != TOKEN_END && !parser_accept(p, ',')) {
            char wanted[64];
            snprintf(wanted, sizeof wanted, "`,` or `}` in the list from line %d", opening.line);
            return parser_unexpected(p, wanted);
        }
    }
    return true;
}

static bool parse_listed_word(parser *p, void *list) {
    word_list *words = list;
    float *items =
        ls_arena_grow(&p->result->arena, (float *)words->items, words->length, sizeof *items);
    if (!items)
        return parser_out_of_memory(p);
    words->items = items;
    return parse_word(p, &items[words->length++]);
}

bool parse_words(parser *p, word_list *words) {
    *words = (word_list){0};
    return parse_braced(p, parse_listed_word, words);
}

bool parse_op(parser *p, ls_op *op) {
    if (p->now.kind != TOKEN_ATOM)
        return parser_unexpected(p, "an op");
    token name = parser_advance(p);
    for (*op = 0; (int)*op < LS_OP_TOTAL; ++*op)
        if (token_is(&name, ls_ops[*op].name))
            return true;
    return parser_fail(p, name.at, "unknown op `%.*s`", TOKEN_TEXT(name));
}

bool parse_type(parser *p, ls_type *type) {
    if (p->now.kind != TOKEN_ATOM)
        return parser_unexpected(p, "a type, such as f16");
    token name = parser_advance(p);
    char names[96] = "";
    for (*type = 0; (int)*type < LS_TYPE_TOTAL; ++*type) {
        if (token_is(&name, ls_types[*type].name))
            return true;
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, " %s", ls_types[*type].name);
    }
    return parser_fail(p, name.at, "Lockstep has no type `%.*s`; it has%s", TOKEN_TEXT(name),
                       names);
}

bool parse_type_of_words(parser *p) {
    if (!token_is_name(&p->now) || p->next.kind != '[')
        return true;
    return parser_needs_format(p, 4) && parse_type(p, &p->values.type);
}

static void skip_blank_lines(parser *p) {
    while (p->now.kind == TOKEN_NEWLINE)
        parser_advance(p);
}

bool parse_line_end(parser *p) {
    if (p->now.kind != TOKEN_NEWLINE && p->now.kind != TOKEN_END)
        return parser_unexpected(p, "the end of the line");
    skip_blank_lines(p);
    p->values = (domain){0};
    return true;
}

bool parse_version(parser *p, const char *keyword, int newest) {
    skip_blank_lines(p);
    if (!token_is(&p->now, keyword)) {
        char wanted[64];
        snprintf(wanted, sizeof wanted, "`%s 1` as the first statement", keyword);
        return parser_unexpected(p, wanted);
    }
    parser_advance(p);
    token written = p->now;
    int64_t version = 0;
    if (!parse_integer(p, &version))
        return false;
    if (version > newest)
        return parser_fail(p, written.at,
                           "format %.*s is newer than this Lockstep, which reads format %d",
                           TOKEN_TEXT(written), newest);
    if (version <= 0)
        return parser_fail(p, written.at, "there is no format %" PRId64, version);
    p->format = (int)version;
    return parse_line_end(p);
}
