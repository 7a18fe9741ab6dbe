#include "oracle/case/read.h"

#include "lib/tensor/error.h"
#include "oracle/case/read_dim.h"
#include "oracle/case/read_node.h"
#include "oracle/case/word_text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* A name in an `output` or an `expect`, which may come before the node that it names. */
typedef struct reference {
    token name;
    bool is_output;
    size_t index; /* of the output or the expectation */
} reference;

typedef struct reader {
    parser parser;
    const char *text;
    name_table names;
    ls_arena scratch;
    reference *references;
    size_t reference_count;
    int output_line, schedule_line, setup_line; /* 0 until the statement is seen */
} reader;

static bool read_reference(reader *r, bool is_output, size_t index) {
    reference *all = ls_arena_grow(&r->scratch, r->references, r->reference_count, sizeof *all);
    if (!all)
        return parser_out_of_memory(&r->parser);
    r->references = all;
    reference *added = &all[r->reference_count++];
    *added = (reference){.is_output = is_output, .index = index};
    return parse_name(&r->parser, &added->name);
}

static bool resolve_references(reader *r) {
    test_case *c = r->parser.result;
    for (size_t i = 0; i < r->reference_count; i++) {
        const reference *use = &r->references[i];
        int64_t id = names_find(&r->names, use->name.text, use->name.length);
        if (id < 0)
            return parser_fail(&r->parser, use->name.at, "no node is called `%.*s`",
                               TOKEN_TEXT(use->name));
        if (use->is_output)
            ((int64_t *)c->outputs.items)[use->index] = id;
        else
            c->expectations[use->index].node = id;
    }
    return true;
}

/* Consumes the keyword of a statement that a case has at most once. */
static bool read_keyword_once(parser *p, int *line) {
    token keyword = parser_advance(p);
    if (*line)
        return parser_fail(p, keyword.at, "a second `%.*s`; the first is on line %d",
                           TOKEN_TEXT(keyword), *line);
    *line = keyword.at.line;
    return true;
}

static bool read_outputs(reader *r) {
    parser *p = &r->parser;
    if (!read_keyword_once(p, &r->output_line))
        return false;
    do {
        if (!read_reference(r, true, p->result->outputs.length))
            return false;
        if (!case_list_append(p->result, &p->result->outputs, -1))
            return parser_out_of_memory(p);
    } while (p->now.kind == TOKEN_ATOM);
    return true;
}

static bool read_choice(parser *p, const setting_info *info, int64_t *value) {
    char wanted[96] = "one of";
    for (*value = info->least; *value <= info->most; ++*value) {
        if (token_is(&p->now, info->choices[*value]))
            return parser_accept(p, TOKEN_ATOM);
        size_t used = strlen(wanted);
        snprintf(wanted + used, sizeof wanted - used, " `%s`", info->choices[*value]);
    }
    return parser_unexpected(p, wanted);
}

static bool read_number(parser *p, const setting_info *info, int64_t *value) {
    position at = p->now.at;
    if (!parse_integer(p, value))
        return false;
    if (*value < info->least)
        return parser_fail(p, at, "`%s` is at least %" PRId64, info->name, info->least);
    if (*value > info->most)
        return parser_fail(p, at, "`%s` is at most %" PRId64, info->name, info->most);
    return true;
}

static bool read_settings(parser *p, int *line) {
    token statement = p->now;
    if (!read_keyword_once(p, line))
        return false;
    for (unsigned seen = 0; p->now.kind == TOKEN_ATOM;) {
        token name = p->now;
        int key = 0;
        while (key < SETTING_TOTAL && !token_is(&name, setting_table[key].name))
            key++;
        if (key == SETTING_TOTAL || !token_is(&statement, setting_table[key].statement))
            return parser_fail(p, name.at, "`%.*s` has no key `%.*s`", TOKEN_TEXT(statement),
                               TOKEN_TEXT(name));
        if (key >= FIRST_SPELLING_SETTING && !parser_needs_format(p, 7))
            return false;
        parser_advance(p);
        const setting_info *info = &setting_table[key];
        if (seen & 1U << key)
            return parser_fail(p, name.at, "`%s` is given twice", info->name);
        seen |= 1U << key;
        if (!parse_punctuation(p, '=', "`=`") ||
            !(info->choices ? read_choice : read_number)(p, info, &p->result->settings[key]))
            return false;
    }
    return true;
}

static bool read_expected_refusal(parser *p, expectation *expect) {
    parser_advance(p);
    if (p->now.kind != TOKEN_ATOM)
        return parser_unexpected(p, "a kind of refusal");
    token kind = parser_advance(p);
    expect->kind = EXPECT_REFUSAL;
    for (expect->refusal = LS_OK; (int)expect->refusal < LS_STATUS_TOTAL; expect->refusal++)
        if (ls_is_refusal(expect->refusal) && token_is(&kind, ls_status_name(expect->refusal)))
            return true;
    return parser_fail(p, kind.at, "unknown kind of refusal `%.*s`", TOKEN_TEXT(kind));
}

static bool read_expected_value(reader *r, expectation *expect) {
    parser *p = &r->parser;
    if (!read_reference(r, false, p->result->expectation_count) || !parse_type_of_words(p) ||
        !parse_shape(p, &expect->shape))
        return false;
    expect->type = p->values.type;
    if (token_is(&p->now, "xxh3")) {
        parser_advance(p);
        expect->kind = EXPECT_HASH;
        return parse_punctuation(p, '=', "`=`") && parse_hash(p, &expect->hash);
    }
    position at = p->now.at;
    if (p->now.kind != '{')
        return parser_unexpected(p, "{WORDS} or xxh3=HASH");
    if (!parse_words(p, &expect->words))
        return false;
    // No node has a shape past the limits, so such an expectation fails later, when it is checked.
    ls_shape shape;
    if (ls_shape_from_list(&shape, expect->shape, NULL) == LS_OK &&
        (uint64_t)ls_shape_count(&shape) != expect->words.length)
        return parser_fail(
            p, at, "shape %s has a cell count of %" PRId64 ", but the list holds %zu",
            ls_shape_format(&shape).text, ls_shape_count(&shape), expect->words.length);
    return true;
}

static bool read_expectation(reader *r) {
    parser *p = &r->parser;
    token keyword = parser_advance(p);
    expectation expect = {.at = keyword.at, .begin = (size_t)(keyword.text - r->text)};
    lexer ahead = p->lexer; // A node may be called error, and a type may follow its name.
    bool is_refusal =
        token_is(&p->now, "error") && p->next.kind != '[' && lexer_next(&ahead).kind != '[';
    if (!(is_refusal ? read_expected_refusal(p, &expect) : read_expected_value(r, &expect)))
        return false;
    expect.end = (size_t)(p->consumed - r->text);
    return case_add_expectation(p->result, &expect) || parser_out_of_memory(p);
}

static bool read_statement(reader *r) {
    parser *p = &r->parser;
    if (p->next.kind == '=')
        return read_node(p, &r->names);
    if (token_is(&p->now, "output"))
        return read_outputs(r);
    if (token_is(&p->now, "expect"))
        return read_expectation(r);
    if (token_is(&p->now, "schedule"))
        return read_settings(p, &r->schedule_line);
    if (token_is(&p->now, "setup"))
        return read_settings(p, &r->setup_line);
    if (token_is(&p->now, "dim"))
        return read_dim(p);
    if (p->now.kind == TOKEN_ATOM && p->next.kind == TOKEN_STRAY)
        parser_advance(p);
    return parser_unexpected(p,
                             "`NAME = OP ...`, `output`, `expect`, `schedule`, `setup` or `dim`");
}

static bool read_all(reader *r) {
    parser *p = &r->parser;
    test_case *c = p->result;
    if (!parse_version(p, "lockstep", CASE_FORMAT))
        return false;
    while (p->now.kind != TOKEN_END)
        if (!read_statement(r) || !parse_line_end(p))
            return false;
    if (c->node_count == 0)
        return parser_unexpected(p, "a node, such as `x = input [2] {1, 2}`");

    resolve_unknown_parents(c, &r->names);
    if (c->outputs.length == 0 && !case_list_append(c, &c->outputs, (int64_t)c->node_count - 1))
        return parser_out_of_memory(p);
    return resolve_references(r);
}

test_case *case_read_with_files(const char *text, size_t length, case_error *error) {
    test_case *c = case_new();
    reader r = {.parser = parser_start(text, length, c, error), .text = text};
    word_scope scope;
    word_scope_enter(&scope);
    bool read = c ? read_all(&r) : parser_out_of_memory(&r.parser);
    word_scope_leave(&scope);
    names_free(&r.names);
    ls_arena_free(&r.scratch);
    if (read)
        return c;
    case_free(c);
    return NULL;
}

test_case *case_read(const char *text, size_t length, case_error *error) {
    test_case *c = case_read_with_files(text, length, error);
    for (size_t id = 0; c && id < c->node_count; id++) {
        if (c->nodes[id].data.kind != DATA_FILE)
            continue;
        case_error_set(error, CASE_UNSUPPORTED,
                       "`%.63s` has its data in a file, which only diff, eval, reduce and convert "
                       "read; `oracle convert` writes a small case with its data in it",
                       c->nodes[id].name);
        error->at = c->nodes[id].at;
        case_free(c);
        return NULL;
    }
    return c;
}
