/* Faults that have to do with element types. */
#include "oracle/backends/faulty/scene.h"

#include <math.h>

static ls_type type_of_parent(const scene *s, size_t i) {
    return s->parents[i].node->shape.type;
}

static void relu_cell_20(scene *s) {
    if (s->op == LS_OP_RELU && s->count > 20)
        s->out[20] = s->left[20];
}

static void bf16_ties_away(scene *s) {
    if (s->op != LS_OP_CAST || type_of_parent(s, 0) != LS_F32 || s->node->shape.type != LS_BF16)
        return;
    for (int64_t i = 0; i < s->count; i++)
        if (!isnan(s->left[i]))
            s->out[i] = ls_cell_of((ls_word_of(s->left[i]) + 0x8000) & 0xffff0000);
}

static void byte_add_clamps(scene *s) {
    ls_type type = s->node->shape.type;
    if (s->op != LS_OP_ADD || (type != LS_I8 && type != LS_U8))
        return;
    int32_t most = type == LS_I8 ? INT8_MAX : UINT8_MAX;
    for (int64_t i = 0; i < s->count; i++)
        if (ls_integer_of(s->left[i]) + ls_integer_of(s->right[i]) > most)
            s->out[i] = ls_integer_cell(most);
}

const planted_fault type_faults[] = {
    TYPED_FAULT("relu-cell-20", "relu of any type copies cell 20", relu_cell_20),
    TYPED_FAULT("bf16-ties-away", "a cast to bf16 rounds a tie away from zero", bf16_ties_away),
    TYPED_FAULT("byte-add-clamps", "an 8-bit add stops at the largest value", byte_add_clamps),
    {0},
};
