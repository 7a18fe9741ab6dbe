#include "oracle/case/read_node.h"
#include "oracle/case/read_data.h"
#include "oracle/case/spelling.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool read_parents(parser *p, const name_table *names, case_node *node) {
    while (p->now.kind == TOKEN_ATOM && p->next.kind != '=') {
        token name;
        if (!parse_name(p, &name))
            return false;
        int64_t id = names_find(names, name.text, name.length);
        if (id < 0 && !node->unknown_parent)
            node->unknown_parent = parser_copy_name(p, &name);
        if ((id < 0 && !node->unknown_parent) || !case_list_append(p->result, &node->parents, id))
            return parser_out_of_memory(p);
    }
    return true;
}

static bool read_choice(parser *p, const ls_key_info *key, int64_t *choice) {
    char names[96] = "";
    for (*choice = 0; *choice < key->choice_count; ++*choice) {
        if (token_is(&p->now, key->choices[*choice]))
            return parser_accept(p, TOKEN_ATOM);
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, " %s", key->choices[*choice]);
    }
    return parser_fail(p, p->now.at, "`%s` is one of:%s", key->name, names);
}

static bool read_value(parser *p, ls_key key, case_node *node) {
    ls_value *value = &node->attrs.of[key];
    position at = p->now.at;
    switch (ls_keys[key].kind) {
    case LS_KIND_WORD:
        return parse_word(p, &value->word);
    case LS_KIND_SHAPE:
        return parse_named_shape(p, &value->list, &node->dims);
    case LS_KIND_CHOICE:
        return read_choice(p, &ls_keys[key], &value->integer);
    case LS_KIND_LENGTHS:
    case LS_KIND_AXES:
        return parse_integers(p, &value->list);
    case LS_KIND_FLAG:
        return parse_integer(p, &value->integer) &&
               (value->integer == 0 || value->integer == 1 ||
                parser_fail(p, at, "`%s` must be 0 or 1", ls_keys[key].name));
    case LS_KIND_TYPE: {
        ls_type type = LS_F32;
        bool is_read = parser_needs_format(p, 4) && parse_type(p, &type);
        value->integer = type;
        return is_read;
    }
    default:
        return parse_integer(p, &value->integer);
    }
}

static bool read_attributes(parser *p, case_node *node) {
    const char *op = ls_ops[node->op].name;
    ls_key_set missing = ls_ops[node->op].keys | ls_ops[node->op].optional;
    while (p->now.kind == TOKEN_ATOM && p->next.kind == '=' && !token_is(&p->now, "as")) {
        token name = parser_advance(p);
        parser_advance(p);
        ls_key key = 0;
        while ((int)key < LS_KEY_TOTAL && !token_is(&name, ls_keys[key].name))
            key++;
        if (!ls_op_takes(node->op, key))
            return parser_fail(p, name.at, "%s has no key `%.*s`", op, TOKEN_TEXT(name));
        if (!(missing & UINT64_C(1) << key))
            return parser_fail(p, name.at, "`%s` is given twice", ls_keys[key].name);
        missing &= ~(UINT64_C(1) << key);
        if (!read_value(p, key, node))
            return false;
    }
    node->attrs.omitted = missing;
    missing &= ls_ops[node->op].keys;
    if (!missing)
        return true;
    const char *key = ls_keys[__builtin_ctzll(missing)].name;
    if (p->now.kind == TOKEN_STRAY)
        return parser_unexpected(p, key);
    return parser_fail(p, p->now.at, "%s needs `%s=`", op, key);
}

static bool read_order(parser *p, size_t rank, source_layout *given) {
    position at = p->now.at;
    ls_list order;
    if (!parse_integers(p, &order))
        return false;
    bool is_permutation = order.length == rank && rank <= LS_MAX_RANK;
    for (unsigned seen = 0; is_permutation && (size_t)given->order_length < rank;) {
        uint64_t axis = (uint64_t)order.items[given->order_length];
        is_permutation = axis < rank && !(seen >> axis & 1);
        seen |= is_permutation ? 1U << axis : 0;
        given->order[given->order_length++] = (int)axis;
    }
    return is_permutation ||
           parser_fail(p, at, "`order` must list each of the %zu axes once, counting from 0", rank);
}

static bool read_pad(parser *p, int64_t *pad) {
    position at = p->now.at;
    return parse_integer(p, pad) && ((*pad >= 0 && *pad <= MOST_PAD) ||
                                     parser_fail(p, at, "`pad` is from 0 to %d", MOST_PAD));
}

static bool read_layout(parser *p, case_node *node) {
    bool is_seen[2] = {false, false};
    while (token_is(&p->now, "order") || token_is(&p->now, "pad")) {
        bool is_pad = token_is(&p->now, "pad");
        if (is_seen[is_pad])
            return parser_fail(p, p->now.at, "`%.*s` is given twice", TOKEN_TEXT(p->now));
        is_seen[is_pad] = true;
        if (!parser_needs_format(p, 2) || !parser_accept(p, TOKEN_ATOM) ||
            !parse_punctuation(p, '=', "`=`") ||
            !(is_pad ? read_pad(p, &node->layout.pad)
                     : read_order(p, node->attrs.of[LS_KEY_SHAPE].list.length, &node->layout)))
            return false;
    }
    return true;
}

static bool read_range(parser *p) {
    if (!token_is(&p->now, "range"))
        return true;
    position at = p->now.at;
    domain *values = &p->values;
    if (!parser_needs_format(p, 4) || !parser_accept(p, TOKEN_ATOM) ||
        !parse_punctuation(p, '=', "`=`") || !parse_punctuation(p, '[', "a range such as [-8,7]") ||
        !parse_word(p, &values->least) || !parse_punctuation(p, ',', "`,`") ||
        !parse_word(p, &values->most) || !parse_punctuation(p, ']', "`]`"))
        return false;
    double least = ls_number_of(values->type, values->least);
    double most = ls_number_of(values->type, values->most);
    values->has_range = true;
    return (isfinite(least) && isfinite(most) && least <= most) ||
           parser_fail(p, at, "a range is two finite values of its type, the least first");
}

static bool read_source(parser *p, case_node *node) {
    if (!parse_type_of_words(p) || !read_value(p, LS_KEY_SHAPE, node) || !read_range(p) ||
        !parse_data(p, &node->data) || !read_layout(p, node))
        return false;
    node->values = p->values;
    return !token_is(&p->now, "range") ||
           parser_fail(p, p->now.at, "`range` stands once, between the shape and the data");
}

static bool read_spelling(parser *p, case_node *node) {
    if (!token_is(&p->now, "as"))
        return true;
    if (!parser_needs_format(p, 7) || !parser_accept(p, TOKEN_ATOM) ||
        !parse_punctuation(p, '=', "`=`"))
        return false;
    char words[MESSAGE_BYTES / 2] = "";
    for (spelling each = SPELLED_PLAIN + 1; each < SPELLING_TOTAL; each++) {
        node->spelling = each;
        if (token_is(&p->now, spelling_table[each].word))
            return parser_accept(p, TOKEN_ATOM) &&
                   (p->next.kind != '=' || p->now.kind != TOKEN_ATOM ||
                    parser_fail(p, p->now.at, "`as` stands once, after the other keys"));
    }
    for (size_t each = SPELLED_PLAIN + 1, used = 0; each < SPELLING_TOTAL; each++)
        used +=
            (size_t)snprintf(words + used, sizeof words - used, " %s", spelling_table[each].word);
    return parser_fail(p, p->now.at, "`as` is one of:%s", words);
}

static bool read_definition(parser *p, const name_table *names, case_node *node) {
    if (!parse_op(p, &node->op))
        return false;
    bool read = ls_op_is_source(node->op)
                    ? read_source(p, node)
                    : read_parents(p, names, node) && read_attributes(p, node);
    if (!read || !read_spelling(p, node))
        return false;
    node->has_declared = parser_accept(p, TOKEN_ARROW);
    return !node->has_declared || parse_shape(p, &node->declared);
}

bool read_node(parser *p, name_table *names) {
    test_case *c = p->result;
    token name;
    if (!parse_name(p, &name) || !parse_punctuation(p, '=', "`=`"))
        return false;
    if (c->node_count == CASE_MAX_NODES) {
        parser_complain(p, name.at, "a case has at most %d nodes", CASE_MAX_NODES);
        p->error->kind = CASE_LIMIT;
        return false;
    }
    int64_t earlier = names_find(names, name.text, name.length);
    if (earlier >= 0)
        return parser_fail(p, name.at, "`%.*s` is already defined on line %d", TOKEN_TEXT(name),
                           c->nodes[earlier].at.line);

    case_node node = {.name = parser_copy_name(p, &name), .at = name.at};
    if (!read_definition(p, names, &node))
        return false;
    return (node.name && names_add(names, &c->arena, &name, (int64_t)c->node_count) &&
            case_add_node(c, &node)) ||
           parser_out_of_memory(p);
}

void resolve_unknown_parents(test_case *c, const name_table *names) {
    for (case_node *node = c->nodes; node < c->nodes + c->node_count; node++) {
        if (!node->unknown_parent)
            continue;
        int64_t id = names_find(names, node->unknown_parent, strlen(node->unknown_parent));
        int64_t *parents = (int64_t *)node->parents.items;
        for (size_t i = 0; i < node->parents.length; i++)
            if (parents[i] < 0)
                parents[i] = id;
    }
}
