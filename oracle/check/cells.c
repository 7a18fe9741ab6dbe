#include "oracle/check/cells.h"

#include "lib/fast/slots.h"
#include "lib/ref/cell.h"
#include "lib/tensor/word.h"
#include "oracle/case/expect.h"
#include "oracle/case/packed.h"

#include <stdio.h>
#include <stdlib.h>

static void describe_operands(cell_table *table, const instance *built, const ls_node *node) {
    static const char *const names[] = {"own", "first", "walked"};
    const test_case *c = built->c;
    table->operand_count = (int)node->parents.length;
    for (int i = 0; i < table->operand_count; i++)
        snprintf(table->operands[i], sizeof table->operands[i], "%s",
                 c->nodes[c->nodes[node->id].parents.items[i]].name);
    if (table->operand_count != 2 || c->settings[SETTING_LAYOUT] != LAYOUT_CONTIGUOUS ||
        case_has_layouts(c))
        return;
    ls_slot left = ls_slot_of_parent(built->graph, node, 0);
    ls_slot right = ls_slot_of_parent(built->graph, node, 1);
    if (left != LS_SLOTS && right != LS_SLOTS)
        snprintf(table->slots, sizeof table->slots, "%s/%s", names[left], names[right]);
}

static void count_difference(cell_table *table, int64_t index, float wanted, float got) {
    mismatch kind = mismatch_between(table->type, wanted, got);
    int64_t spot = index / table->spot_cells;
    table->differing++;
    table->kinds |= 1U << kind;
    table->map[spot / 8] |= (uint8_t)(1U << spot % 8);
    if (kind == MISMATCH_ROUNDING) {
        int ulp = (int)ulp_between(table->type, wanted, got);
        table->ulp = ulp > table->ulp ? ulp : table->ulp;
    }
}

void describe_difference(verdict *v, const ls_shape *shape, const float *wanted, const float *got) {
    int64_t count = ls_shape_count(shape);
    cell_table *table = &v->table;
    *table = (cell_table){.total = count,
                          .wanted_hash = digest_cells(wanted, count),
                          .got_hash = digest_cells(got, count),
                          .row_length = shape->rank > 0 ? shape->extents[shape->rank - 1] : 1,
                          .spot_cells = (count - 1) / MAP_SPOTS + 1,
                          .rank = shape->rank,
                          .type = shape->type};
    for (int64_t index = 0; index < count; index++) {
        if (ls_word_of(wanted[index]) == ls_word_of(got[index]))
            continue;
        count_difference(table, index, wanted[index], got[index]);
        if (table->shown < SHOWN_CELLS)
            table->cells[table->shown++] = (shown_cell){ls_ref_coordinates_of(shape, index),
                                                        .wanted = wanted[index], .got = got[index]};
    }
    v->mismatch = (mismatch)__builtin_ctz(table->kinds);
}

void describe_cells(verdict *v, const instance *built, ls_tensor *const *values, int64_t node,
                    const float *wanted, const float *got) {
    const ls_node *ir = ls_graph_node(built->graph, node);
    cell_table *table = &v->table;
    describe_difference(v, &ir->shape, wanted, got);
    bool has_operands = ls_op_is_elementwise(ir->op);
    for (size_t i = 0; has_operands && i < ir->parents.length; i++)
        has_operands = values[ls_graph_operand(built->graph, ir, i)] != NULL;
    if (has_operands)
        describe_operands(table, built, ir);
    for (int i = 0; i < table->operand_count; i++) {
        const ls_tensor *operand = values[ls_graph_operand(built->graph, ir, (size_t)i)];
        table->operand_types[i] = operand->shape.type;
        for (shown_cell *cell = table->cells; cell < table->cells + table->shown; cell++)
            cell->operands[i] = operand->cells[ls_ref_broadcast_index(&operand->shape, &ir->shape,
                                                                      &cell->coordinates)];
    }
}
