/* The pass that simplifies the layouts of the sources. */
#include "triage/reduce/reducer.h"

static bool try_layout(reducer *r, size_t id, source_layout plainer) {
    test_case *c = case_copy(r->best);
    c->nodes[id].layout = plainer;
    return propose(r, c, SAME_KIND);
}

/*
 * Tries one layout for all sources, so that a bug gets the same signature whether it was found with
 * that or with a layout for each source.
 */
static bool try_one_for_all(reducer *r, layout common) {
    test_case *c = case_copy(r->best);
    for (size_t id = 0; id < c->node_count; id++)
        c->nodes[id].layout = (source_layout){0};
    c->settings[SETTING_LAYOUT] = common;
    return propose(r, c, SAME_KIND);
}

/* Taking off a multiple of a power of two keeps the alignment of the rows. */
static void shrink_pad(reducer *r, size_t id) {
    source_layout plainer = r->best->nodes[id].layout;
    int64_t old = plainer.pad;
    for (int64_t alignment = 1; alignment <= old; alignment *= 2) {
        for (plainer.pad = old % alignment; plainer.pad < old && plainer.pad < 2 * alignment;
             plainer.pad += alignment)
            if (try_layout(r, id, plainer))
                return;
    }
}

void reduce_layouts(reducer *r) {
    if (!case_has_layouts(r->best) || try_one_for_all(r, LAYOUT_CONTIGUOUS) ||
        try_one_for_all(r, LAYOUT_TRANSPOSED) || try_one_for_all(r, LAYOUT_STEPPED))
        return;
    for (size_t id = 0; id < r->best->node_count && reducer_has_time(r); id++) {
        source_layout old = r->best->nodes[id].layout;
        if (old.order_length > 0)
            try_layout(r, id, (source_layout){.pad = old.pad});
        if (id < r->best->node_count)
            shrink_pad(r, id);
    }
}
