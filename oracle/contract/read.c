/* The reader of contract files, which share their tokens with cases. */
#include "oracle/contract/contract.h"

#include "oracle/case/parser.h"
#include "oracle/case/word_text.h"

#include <math.h>
#include <string.h>

#define MOST_ULP (INT64_C(1) << 24)

/* The liberty that a token names, or LIBERTY_TOTAL if it names none. */
static liberty liberty_at(const token *word) {
    liberty which = 0;
    while (which < LIBERTY_TOTAL && !token_is(word, liberty_names[which]))
        which++;
    return which;
}

/* Whether the op makes its NaNs afresh, so that IEEE 754 leaves their payload open. */
static bool is_arithmetic(ls_op op) {
    return (ls_op_folds(op) && ls_ops[op].typing != LS_TYPING_LOCATED) ||
           (ls_ops[op].nans == LS_NANS_SETTLED && ls_ops[op].typing == LS_TYPING_KEPT);
}

/* Reads any number of ops, up to the end of the line, a `for` or a KEY=. */
static bool read_ops(parser *p, op_set *ops) {
    for (*ops = NO_OPS;
         p->now.kind == TOKEN_ATOM && p->next.kind != '=' && !token_is(&p->now, "for");
         parser_accept(p, ',')) {
        liberty stray = liberty_at(&p->now);
        if (stray < LIBERTY_TOTAL)
            return parser_fail(p, p->now.at, "`%s` needs an `allow` line of its own",
                               liberty_names[stray]);
        if (token_is(&p->now, "arithmetic")) {
            *ops = ops_union(*ops, ops_where(is_arithmetic));
            parser_advance(p);
            continue;
        }
        ls_op op;
        if (!parse_op(p, &op))
            return false;
        ops_add(ops, op);
    }
    return true;
}

static bool needs_format(parser *p, int format) {
    return p->format >= format ||
           parser_fail(p, p->now.at, "`%.*s` needs `contract %d` as the first statement",
                       TOKEN_TEXT(p->now), format);
}

/* Reads the `for TYPE...` that may end a line. Without one, the set is empty. */
static bool read_types(parser *p, ls_type_set *types) {
    *types = 0;
    if (!token_is(&p->now, "for"))
        return true;
    if (!needs_format(p, 3))
        return false;
    parser_advance(p);
    do {
        ls_type type;
        if (!parse_type(p, &type))
            return false;
        *types |= LS_ONLY(type);
        parser_accept(p, ',');
    } while (p->now.kind == TOKEN_ATOM);
    return true;
}

static bool read_liberty(parser *p, contract *terms) {
    liberty which = liberty_at(&p->now);
    if (which == LIBERTY_TOTAL) {
        char wanted[384] = "one of";
        for (liberty each = 0; each < LIBERTY_TOTAL; each++) {
            size_t used = strlen(wanted);
            snprintf(wanted + used, sizeof wanted - used, " `%s`", liberty_names[each]);
        }
        return parser_unexpected(p, wanted);
    }
    if (!needs_format(p, format_of_liberty(which)))
        return false;
    parser_advance(p);
    op_set ops;
    ls_type_set types;
    if (!read_ops(p, &ops) || !read_types(p, &types))
        return false;
    ops = ops_any(ops) ? ops : every_op();
    if (!types)
        terms->ops[which] = ops_union(terms->ops[which], ops);
    FOR_EACH_TYPE (type)
        if (ls_types_have(types, type))
            terms->typed_ops[type][which] = ops_union(terms->typed_ops[type][which], ops);
    return true;
}

static bool read_bound_key(parser *p, error_bound *bound) {
    bool is_ulp = token_is(&p->now, "ulp");
    if (!is_ulp && !token_is(&p->now, "absolute"))
        return parser_unexpected(p, "`ulp=N` or `absolute=X`");
    token key = parser_advance(p);
    if (is_ulp ? bound->ulp > 0 : bound->absolute > 0)
        return parser_fail(p, key.at, "`%.*s` is given twice", TOKEN_TEXT(key));
    float absolute = 0;
    if (!parse_punctuation(p, '=', "`=`") ||
        !(is_ulp ? parse_integer(p, &bound->ulp) : parse_word(p, &absolute)))
        return false;
    if (bound->ulp < 0 || bound->ulp > MOST_ULP)
        return parser_fail(p, key.at, "`ulp` is from 0 to 2^24");
    if (!isfinite(absolute) || absolute < 0)
        return parser_fail(p, key.at, "`absolute` is a finite number from 0 up");
    bound->absolute += absolute;
    return true;
}

static bool set_bounds(parser *p, position at, error_bound *bounds, op_set ops, error_bound bound) {
    FOR_OPS_IN (op, ops) {
        if (ls_op_is_source(op) || ls_op_moves(op) || ls_op_indexes(op) || op == LS_OP_WHERE)
            return parser_fail(p, at, "%s computes nothing, so it has no error to bound",
                               ls_ops[op].name);
        if (ls_ops[op].typing == LS_TYPING_COMPARED || ls_ops[op].typing == LS_TYPING_LOCATED ||
            op == LS_OP_QUANTIZE)
            return parser_fail(p, at, "%s takes no bound; bound the arithmetic that it rests on",
                               ls_ops[op].name);
        if (is_bounded(bounds[op]))
            return parser_fail(p, at, "%s has a bound already", ls_ops[op].name);
        bounds[op] = bound;
    }
    return true;
}

static bool read_bound(parser *p, contract *terms) {
    position at = p->now.at;
    op_set ops;
    error_bound bound = {0};
    if (!read_ops(p, &ops))
        return false;
    if (!ops_any(ops))
        return parser_unexpected(p, "an op, as in `bound exp ulp=2`");
    do {
        if (!read_bound_key(p, &bound))
            return false;
    } while (p->now.kind == TOKEN_ATOM && !token_is(&p->now, "for"));
    position types_at = p->now.at;
    ls_type_set types;
    if (!read_types(p, &types))
        return false;
    FOR_EACH_TYPE (type) {
        if (!ls_types_have(types, type))
            continue;
        if (!ls_is_narrow_float(type))
            return parser_fail(p, types_at,
                               "a bound can be `for` a narrow float only; without `for` it counts "
                               "in f32, and integers are exact");
        if (!set_bounds(p, at, terms->typed_bounds[type], ops, bound))
            return false;
    }
    return types || set_bounds(p, at, terms->bounds, ops, bound);
}

static bool read_exclusion(parser *p, contract *terms) {
    bool is_named[EXCLUSIONS] = {false};
    while (token_is(&p->now, "nan") || token_is(&p->now, "inf")) {
        is_named[token_is(&p->now, "nan") ? EXCLUDED_NAN : EXCLUDED_INFINITY] = true;
        parser_advance(p);
        parser_accept(p, ',');
    }
    if (!is_named[EXCLUDED_NAN] && !is_named[EXCLUDED_INFINITY])
        return parser_unexpected(p, "`nan` or `inf`, as in `exclude nan relu`");
    position at = p->now.at;
    op_set ops;
    if (!read_ops(p, &ops))
        return false;
    if (!ops_any(ops))
        return parser_unexpected(p, "an op, as in `exclude nan relu`");
    if (ops_any(ops_in_both(ops, ops_where(ls_op_is_source))))
        return parser_fail(p, at, "a source has no operands; --values limits the inputs");
    for (exclusion which = 0; which < EXCLUSIONS; which++)
        if (is_named[which])
            terms->excluded[which] = ops_union(terms->excluded[which], ops);
    return true;
}

static bool read_statement(parser *p, contract *terms) {
    if (token_is(&p->now, "exclude")) {
        if (!needs_format(p, 2))
            return false;
        parser_advance(p);
        return read_exclusion(p, terms);
    }
    bool is_liberty = token_is(&p->now, "allow");
    if (!is_liberty && !token_is(&p->now, "bound"))
        return parser_unexpected(p, "`allow`, `bound` or `exclude`");
    parser_advance(p);
    return is_liberty ? read_liberty(p, terms) : read_bound(p, terms);
}

bool contract_read(contract *terms, const char *text, size_t length, case_error *error) {
    *terms = (contract){0};
    word_scope scope;
    word_scope_enter(&scope);
    parser p = parser_start(text, length, NULL, error);
    bool is_read = parse_version(&p, "contract", CONTRACT_FORMAT);
    while (is_read && p.now.kind != TOKEN_END)
        is_read = read_statement(&p, terms) && parse_line_end(&p);
    word_scope_leave(&scope);
    return is_read;
}
