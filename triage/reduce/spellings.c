/* The pass that goes back to the plainest spellings that fail. */
#include "triage/reduce/reducer.h"

#include "oracle/case/spelling.h"

static bool try_spelling(reducer *r, size_t id, spelling plainer) {
    test_case *c = case_copy(r->best);
    c->nodes[id].spelling = plainer;
    return propose(r, c, SAME_KIND);
}

/* Goes from the plain spelling up to the node's own. */
static void simplify_spelling(reducer *r, size_t id) {
    spelling plainer[SPELLING_TOTAL];
    size_t count = 0;
    for (spelling each = r->best->nodes[id].spelling; each != SPELLED_PLAIN; count++)
        each = plainer[count] = spelling_table[each].plainer;
    while (count > 0 && !try_spelling(r, id, plainer[--count])) {
    }
}

static bool try_without_spellings(reducer *r) {
    if (!case_has_spellings(r->best))
        return true;
    test_case *c = case_copy(r->best);
    case_drop_spellings(c);
    return propose(r, c, SAME_KIND);
}

void reduce_spellings(reducer *r) {
    if (try_without_spellings(r))
        return;
    for (size_t id = 0; id < r->best->node_count && reducer_has_time(r); id++)
        simplify_spelling(r, id);
}
