#include "oracle/case/write.h"

#include "oracle/case/spelling.h"
#include "oracle/case/word_text.h"
#include "oracle/support/text_buffer.h"

#include <inttypes.h>
#include <string.h>

enum {
    WORDS_A_LINE = 8,
};

/* Avoids fputs, which AddressSanitizer intercepts at a cost that shows in the fuzzers' speed. */
static void put(FILE *out, const char *text) {
    fputs_unlocked(text, out);
}

static void end_line(FILE *out, write_style style) {
    put(out, style.newline ? style.newline : "\n");
}

static void write_word(FILE *out, float word, write_style style) {
    put(out, (style.raw_words && ls_is_float(style.type) ? cell_format_bits
                                                         : cell_format)(style.type, word)
                 .text);
}

static void write_list(FILE *out, ls_list list) {
    put(out, "[");
    for (size_t i = 0; i < list.length; i++)
        fprintf(out, i > 0 ? ",%" PRId64 : "%" PRId64, list.items[i]);
    put(out, "]");
}

void write_words(FILE *out, word_list words, write_style style) {
    bool wrapped = words.length > WORDS_A_LINE;
    put(out, "{");
    for (size_t i = 0; i < words.length; i++) {
        if (wrapped && i % WORDS_A_LINE == 0) {
            end_line(out, style);
            put(out, "  ");
        } else if (i > 0) {
            put(out, " ");
        }
        write_word(out, words.items[i], style);
        if (wrapped || i + 1 < words.length)
            put(out, ",");
    }
    if (wrapped)
        end_line(out, style);
    put(out, "}");
}

static void write_string(FILE *out, const char *text) {
    put(out, "\"");
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || *at == 0x7f)
            fprintf(out, "\\x%02x", *at);
        else
            fprintf(out, *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
    }
    put(out, "\"");
}

static void write_file(FILE *out, const data_file *file) {
    put(out, " ");
    write_string(out, file->path);
    if (file->tensor) {
        put(out, " tensor=");
        write_string(out, file->tensor);
    } else if (file->offset >= 0) {
        fprintf(out, " offset=%" PRId64, file->offset);
    }
}

static void write_data(FILE *out, const case_data *data, write_style style) {
    if (data->kind != DATA_LISTED)
        put(out, " ");
    put(out, data_keywords[data->kind]);
    if (data->kind == DATA_LISTED || data->kind == DATA_CYCLE) {
        put(out, " ");
        write_words(out, data->words, style);
    } else if (data->kind == DATA_FILE) {
        write_file(out, data->file);
    } else if (data->kind != DATA_IOTA) {
        fprintf(out, " %" PRIu64, data->seed);
    }
    for (size_t i = 0; i < data->patch_count; i++) {
        fprintf(out, "%s%" PRId64 ": ", i > 0 ? ", " : " at {", data->patches[i].index);
        write_word(out, data->patches[i].word, style);
    }
    if (data->patch_count > 0)
        put(out, "}");
}

static void write_shape(FILE *out, const test_case *c, const case_node *node) {
    ls_list extents = node->attrs.of[LS_KEY_SHAPE].list;
    put(out, "[");
    for (size_t axis = 0; axis < extents.length; axis++) {
        const case_dim *dim = case_dim_at(c, node, axis);
        if (axis > 0)
            put(out, ",");
        if (dim)
            put(out, dim->name);
        else
            fprintf(out, "%" PRId64, extents.items[axis]);
    }
    put(out, "]");
}

static void write_layout(FILE *out, const source_layout *given) {
    for (int place = 0; place < given->order_length; place++)
        fprintf(out, place > 0 ? ",%d" : " order=[%d", given->order[place]);
    if (given->order_length > 0)
        put(out, "]");
    if (given->pad > 0)
        fprintf(out, " pad=%" PRId64, given->pad);
}

static void write_attribute(FILE *out, const test_case *c, const case_node *node, ls_key key,
                            write_style style) {
    const ls_value *value = &node->attrs.of[key];
    put(out, " ");
    if (!ls_op_is_source(node->op)) {
        put(out, ls_keys[key].name);
        put(out, "=");
    }
    if (ls_op_is_source(node->op) && node->values.type != LS_F32)
        put(out, ls_types[node->values.type].name);
    if (key == LS_KEY_SHAPE)
        write_shape(out, c, node);
    else if (key == LS_KEY_TYPE)
        put(out, ls_types[value->integer].name);
    else if (ls_keys[key].kind == LS_KIND_CHOICE)
        put(out, ls_keys[key].choices[value->integer]);
    else if (ls_key_is_list(key))
        write_list(out, value->list);
    else if (ls_keys[key].kind == LS_KIND_WORD)
        write_word(out, value->word, style);
    else
        fprintf(out, "%" PRId64, value->integer);
}

static void write_spelling(FILE *out, const case_node *node) {
    if (node->spelling != SPELLED_PLAIN)
        fprintf(out, " as=%s", spelling_table[node->spelling].word);
}

void write_node_head(FILE *out, const test_case *c, const case_node *node, write_style style) {
    put(out, node->name);
    put(out, " = ");
    put(out, ls_ops[node->op].name);
    for (size_t i = 0; i < node->parents.length; i++) {
        int64_t id = node->parents.items[i];
        put(out, " ");
        put(out, id < 0 ? node->unknown_parent : c->nodes[id].name);
    }
    for (ls_key key = 0; (int)key < LS_KEY_TOTAL; key++)
        if (ls_attrs_hold(&node->attrs, node->op, key))
            write_attribute(out, c, node, key, style);
    if (!ls_op_is_source(node->op))
        write_spelling(out, node);
}

void write_node(FILE *out, const test_case *c, const case_node *node, write_style style) {
    write_node_head(out, c, node, style);
    style.type = node->values.type;
    if (node->values.has_range)
        fprintf(out, " range=[%s,%s]", cell_format(style.type, node->values.least).text,
                cell_format(style.type, node->values.most).text);
    if (ls_op_is_source(node->op))
        write_data(out, &node->data, style);
    write_layout(out, &node->layout);
    if (ls_op_is_source(node->op))
        write_spelling(out, node);
    if (node->has_declared) {
        put(out, " -> ");
        write_list(out, node->declared);
    }
    end_line(out, style);
}

void write_expectation(FILE *out, const test_case *c, const expectation *expect,
                       write_style style) {
    if (expect->kind == EXPECT_REFUSAL) {
        fprintf(out, "expect error %s", ls_status_name(expect->refusal));
        return;
    }
    fprintf(out, "expect %s %s", c->nodes[expect->node].name,
            expect->type == LS_F32 ? "" : ls_types[expect->type].name);
    style.type = expect->type;
    write_list(out, expect->shape);
    put(out, " ");
    if (expect->kind == EXPECT_HASH)
        fprintf(out, "xxh3=%016" PRIx64, expect->hash);
    else
        write_words(out, expect->words, style);
}

static void write_settings(FILE *out, const test_case *c, const char *statement,
                           write_style style) {
    bool started = false;
    for (int key = 0; key < SETTING_TOTAL; key++) {
        const setting_info *info = &setting_table[key];
        int64_t value = c->settings[key];
        if (value == info->unset || strcmp(info->statement, statement) != 0)
            continue;
        if (!started)
            put(out, statement);
        started = true;
        if (info->choices)
            fprintf(out, " %s=%s", info->name, info->choices[value]);
        else
            fprintf(out, " %s=%" PRId64, info->name, value);
    }
    if (started)
        end_line(out, style);
}

static void write_dim(FILE *out, const case_dim *dim, write_style style) {
    fprintf(out, "dim %s=%" PRId64, dim->name, dim->value);
    if (dim->least != 1)
        fprintf(out, " least=%" PRId64, dim->least);
    if (dim->most != LS_MAX_CELLS)
        fprintf(out, " most=%" PRId64, dim->most);
    if (dim->multiple != 1)
        fprintf(out, " multiple=%" PRId64, dim->multiple);
    end_line(out, style);
}

static bool needs_format_4(const test_case *c) {
    bool needs = false;
    for (const case_node *node = c->nodes; node < c->nodes + c->node_count; node++)
        needs |= op_is_of_format_4(node->op) || !domains_equal(node->values, (domain){0});
    for (size_t i = 0; i < c->expectation_count; i++)
        needs |= c->expectations[i].type != LS_F32;
    return needs;
}

/* The oldest format that can express the case, so that earlier releases can read it if possible. */
static const char *first_statement(const test_case *c) {
    if (case_has_spellings(c))
        return "lockstep 7";
    if (case_has_gradient(c))
        return "lockstep 6";
    if (ops_any(ops_in_both(case_ops(c), ops_where(op_is_of_format_5))))
        return "lockstep 5";
    if (needs_format_4(c))
        return "lockstep 4";
    if (case_names_files(c))
        return "lockstep 3";
    bool has_later_op = ops_any(ops_without(case_ops(c), ops_where(op_is_of_format_1)));
    return c->dim_count > 0 || case_has_layouts(c) || has_later_op ? "lockstep 2" : "lockstep 1";
}

static void write_statements(FILE *out, const test_case *c, write_style style) {
    put(out, first_statement(c));
    end_line(out, style);
    for (size_t i = 0; i < c->dim_count; i++)
        write_dim(out, &c->dims[i], style);
    write_settings(out, c, "schedule", style);
    write_settings(out, c, "setup", style);
    for (size_t id = 0; id < c->node_count; id++)
        write_node(out, c, &c->nodes[id], style);
    put(out, "output");
    for (size_t i = 0; i < c->outputs.length; i++) {
        put(out, " ");
        put(out, c->nodes[c->outputs.items[i]].name);
    }
    end_line(out, style);
    for (size_t i = 0; i < c->expectation_count; i++) {
        write_expectation(out, c, &c->expectations[i], style);
        end_line(out, style);
    }
}

write_style style_for(const test_case *c, size_t most) {
    size_t words = 0;
    for (size_t id = 0; id < c->node_count; id++)
        words += c->nodes[id].data.words.length;
    return (write_style){.raw_words = words > most};
}

char *case_write(const test_case *c, write_style style, size_t *length) {
    text_buffer buffer;
    if (!text_open(&buffer))
        return NULL;
    word_scope scope;
    word_scope_enter(&scope);
    write_statements(buffer.out, c, style);
    word_scope_leave(&scope);
    return text_close(&buffer, length);
}
