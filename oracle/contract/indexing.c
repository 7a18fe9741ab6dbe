#include "oracle/contract/indexing.h"

#include "lib/ref/indexing.h"
#include "oracle/contract/integers.h"
#include "oracle/contract/narrow.h"
#include "oracle/contract/sums.h"

#include <stdlib.h>

enum {
    /* An index that is in more doubt than this may name any cell. */
    MOST_CANDIDATES = 64,
};

static allowed anything(ls_type type) {
    return ls_is_float(type) ? EVERYTHING : any_integer(type);
}

static void allow_pad(const node_contract *rules, const ls_node *node, const operand *parents,
                      allowed *out) {
    allowed value = node->parents.length > 1 ? parents[1].sets[0] : only_cell(rules->type, 0);
    for (int64_t cell = 0, count = ls_shape_count(&node->shape); cell < count; cell++) {
        int64_t source = ls_ref_pad_source(&node->attrs, parents[0].shape, &node->shape, cell);
        out[cell] = loosened(rules, source < 0 ? value : parents[0].sets[source]);
    }
}

/* Whether all that the index may be is in range, and few enough to be gone through. */
static bool can_be_listed(ls_ref_lookup lookup, allowed index) {
    return index.low >= (double)-lookup.extent && index.high < (double)lookup.extent &&
           index.high - index.low < MOST_CANDIDATES;
}

static allowed gathered(const node_contract *rules, const allowed *x, ls_ref_lookup lookup,
                        allowed index) {
    if (!can_be_listed(lookup, index))
        return anything(rules->type);
    allowed set = x[ls_ref_looked_up(lookup, (int64_t)index.low)];
    for (int64_t place = (int64_t)index.low + 1; place <= (int64_t)index.high; place++)
        if (has_number(index, (double)place))
            set = either(set, x[ls_ref_looked_up(lookup, place)]);
    return loosened(rules, set);
}

static void allow_gather(const node_contract *rules, const ls_node *node, const operand *parents,
                         allowed *out) {
    for (int64_t cell = 0, count = ls_shape_count(&node->shape); cell < count; cell++) {
        ls_ref_lookup lookup = ls_ref_lookup_of(node->op, &node->attrs, parents[0].shape,
                                                parents[1].shape, &node->shape, cell);
        out[cell] = gathered(rules, parents[0].sets, lookup, parents[1].sets[lookup.index]);
    }
}

/* The updates of one cell of a scatter, as a list in the order of the updates. */
typedef struct writes {
    int64_t first;    /* The number of the first update plus one, or 0 for none. */
    bool is_in_doubt; /* An index that is in doubt may name the cell. */
} writes;

/* Links the updates that go to each cell. `next` has an entry for each update, like `first`. */
static void link_writes(const ls_node *node, const operand *parents, writes *cells, int64_t *next) {
    for (int64_t update = ls_shape_count(parents[2].shape); update-- > 0;) {
        ls_ref_lookup lookup = ls_ref_lookup_of(node->op, &node->attrs, parents[0].shape,
                                                parents[1].shape, parents[2].shape, update);
        allowed index = parents[1].sets[lookup.index];
        bool is_listed = can_be_listed(lookup, index);
        if (is_listed && index.low == index.high) {
            writes *target = &cells[ls_ref_looked_up(lookup, (int64_t)index.low)];
            next[update] = target->first;
            target->first = update + 1;
            continue;
        }
        int64_t last = is_listed ? (int64_t)index.high : lookup.extent - 1;
        for (int64_t place = is_listed ? (int64_t)index.low : 0; place <= last; place++)
            cells[ls_ref_looked_up(lookup, place)].is_in_doubt = true;
    }
}

/* `terms` is the cell of x and then its updates. */
static allowed scattered(const node_contract *rules, bool adds, const allowed *terms,
                         int64_t count) {
    if (!adds) {
        allowed set = terms[count - 1];
        for (int64_t i = 1; may(rules, LIBERTY_ANY_ORDER) && i < count - 1; i++)
            set = either(set, terms[i]);
        return loosened(rules, set);
    }
    if (!ls_is_float(rules->type))
        return allowed_integer_sum(rules, terms, count);
    node_contract adding = with_liberties_of(*rules, LS_OP_ADD);
    allowed sum =
        count > 1 ? allowed_sum_from_first(&adding, terms, count) : loosened(rules, terms[0]);
    if (!ls_is_narrow_float(rules->type))
        return sum;
    include_nan(&sum, sum.nan != NO_NAN ? LS_WORD_NAN : NO_NAN);
    return as_result(count > 1 ? &adding : rules, sum);
}

static bool allow_scatter(const node_contract *rules, const ls_node *node, const operand *parents,
                          allowed *out) {
    int64_t count = ls_shape_count(&node->shape);
    size_t updates = (size_t)ls_shape_count(parents[2].shape);
    writes *cells = calloc((size_t)count, sizeof *cells);
    int64_t *next = calloc(updates + 1, sizeof *next);
    allowed *terms = calloc(updates + 1, sizeof *terms);
    bool has_memory = cells && next && terms;
    if (has_memory)
        link_writes(node, parents, cells, next);
    for (int64_t cell = 0; has_memory && cell < count; cell++) {
        int64_t length = 0;
        terms[length++] = parents[0].sets[cell];
        for (int64_t link = cells[cell].first; link > 0; link = next[link - 1])
            terms[length++] = parents[2].sets[link - 1];
        out[cell] = cells[cell].is_in_doubt
                        ? anything(rules->type)
                        : scattered(rules, node->attrs.of[LS_KEY_ADD].integer, terms, length);
    }
    free(cells);
    free(next);
    free(terms);
    return has_memory;
}

bool allow_indexing(const node_contract *rules, const ls_node *node, const operand *parents,
                    allowed *out) {
    if (node->op == LS_OP_SCATTER)
        return allow_scatter(rules, node, parents, out);
    (node->op == LS_OP_PAD ? allow_pad : allow_gather)(rules, node, parents, out);
    return true;
}

/* A term as it is compared, turned so that the greatest wins. */
static allowed compared(const node_contract *rules, allowed term) {
    if (ls_is_float(rules->operand_type))
        term = flushed(rules, rounded(tamed(term)), FLT_MIN);
    return rules->op == LS_OP_ARGMIN ? (allowed){-term.high, -term.low, term.nan} : term;
}

allowed allowed_location(const node_contract *rules, const allowed *terms, int64_t count) {
    int64_t surest = 0; // the first of the terms whose least value is greatest
    int64_t first_nan = count;
    for (int64_t i = count; i-- > 0;) {
        allowed term = compared(rules, terms[i]);
        if (!has_numbers(term))
            first_nan = i;
        else if (i == count - 1 || term.low >= compared(rules, terms[surest]).low)
            surest = i;
    }
    double least = compared(rules, terms[surest]).low;
    allowed places = NOTHING;
    int64_t candidates = 0;
    for (int64_t i = 0; i < count && i <= first_nan; i++) {
        allowed term = compared(rules, terms[i]);
        bool may_be_greatest = term.high > least || (term.high == least && i <= surest);
        if (term.nan != NO_NAN || (first_nan == count && may_be_greatest)) {
            include_number(&places, (double)i);
            candidates++;
        }
    }
    places.has_only_ends = candidates == 2;
    return places;
}
