#include "fuzz/harness/index_uses.h"

#include "fuzz/generate/indices.h"
#include "oracle/support/status.h"

#include <stdlib.h>

static void merge(index_use *use, index_use more) {
    if (more.extent > 0 && (use->extent == 0 || more.extent < use->extent))
        use->extent = more.extent;
    if (more.ignored != 0 && (use->ignored == 0 || more.ignored != -1))
        use->ignored = more.ignored;
}

static const ls_shape *shape_of(const instance *built, int64_t id) {
    return &ls_graph_node(built->graph, id)->shape;
}

static int64_t scalar_of(const case_node *node) {
    bool is_scalar = node->op == LS_OP_CONST && node->data.words.length == 1;
    return is_scalar ? ls_integer_of(node->data.words.items[0]) : 0;
}

static index_use use_by(const instance *built, const case_node *reader, size_t parent) {
    const int64_t *parents = reader->parents.items;
    if (reader->op == LS_OP_EQUAL)
        return (index_use){.ignored = scalar_of(&built->c->nodes[parents[1 - parent]])};
    // A test of the sign says that negative indices have a meaning, as padding labels do.
    const case_node *other = reader->op == LS_OP_LESS || reader->op == LS_OP_LESS_EQUAL
                                 ? &built->c->nodes[parents[1 - parent]]
                                 : NULL;
    if (other && other->op == LS_OP_CONST && other->data.words.length == 1)
        return (index_use){.ignored = scalar_of(other) == 0 || scalar_of(other) == -1 ? -1 : 0};
    bool has_indices = reader->op == LS_OP_GATHER || reader->op == LS_OP_SCATTER ||
                       reader->op == LS_OP_CROSS_ENTROPY;
    if (!has_indices || parent != 1)
        return (index_use){0};
    return (index_use){indexed_extent(reader->op, &reader->attrs, shape_of(built, parents[0])),
                       reader->attrs.of[LS_KEY_IGNORE].integer};
}

index_use *find_index_uses(const instance *built) {
    const test_case *c = built->c;
    index_use *uses = required(calloc(c->node_count, sizeof *uses));
    for (size_t id = c->node_count; id-- > 0;) {
        const case_node *node = &c->nodes[id];
        for (size_t i = 0; i < node->parents.length; i++) {
            int64_t parent = node->parents.items[i];
            if (ls_types_have(LS_INDEX_TYPES, shape_of(built, parent)->type)) {
                merge(&uses[parent], use_by(built, node, i));
                merge(&uses[parent], uses[id]);
            }
        }
    }
    return uses;
}
