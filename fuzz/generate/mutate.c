#include "fuzz/generate/mutate.h"

#include "fuzz/generate/conversions.h"
#include "fuzz/generate/gradients.h"
#include "fuzz/generate/idioms.h"
#include "fuzz/generate/indices.h"
#include "fuzz/generate/instance.h"
#include "fuzz/generate/intent.h"
#include "fuzz/generate/large.h"
#include "fuzz/generate/layers.h"
#include "fuzz/generate/layouts.h"
#include "fuzz/generate/models.h"
#include "fuzz/generate/operands.h"
#include "fuzz/generate/ops.h"
#include "fuzz/generate/range.h"
#include "fuzz/generate/replay.h"
#include "fuzz/generate/settings.h"
#include "fuzz/generate/shapes.h"
#include "fuzz/generate/sources.h"
#include "fuzz/generate/spellings.h"
#include "fuzz/generate/spoil.h"
#include "fuzz/generate/triggers.h"
#include "fuzz/generate/types.h"
#include "oracle/case/write.h"
#include "oracle/formats/decode.h"
#include "oracle/support/status.h"

#include <stdlib.h>
#include <string.h>

enum {
    FRESH_PERCENT = 25,
    FRESH_MOTIF_PERCENT = 80,
    WINDOW_PERCENT =
        50, /* The share of the edits of motifs that cut a window out of the old case. */
    FOLDABLE_PERCENT = 15, /* The share of the fresh cases that start with an op to fold. */
    CHEAP_CELLS = 300,
    MIDDLING_CELLS = 2000,
    EDITS = 4, /* This many edits are tried before fresh cases are. */
    TRIES = 100,
    CHOOSY_TRIES = 12, /* After these, a case is taken however often its like has failed. */
    LARGE_SLACK = 12,  /* A large case has at least its budget of work divided by this. */
};

test_case *read_bytes(bytes text) {
    char *copy = text.length > 0 ? malloc(text.length + 1) : NULL;
    if (!copy)
        return NULL;
    memcpy(copy, text.start, text.length);
    copy[text.length] = '\0';
    case_error error;
    test_case *c = case_decode(copy, text.length, &error);
    free(copy);
    return c;
}

static int64_t largest_written_tensor(const test_case *c) {
    int64_t largest = 0;
    for (const case_node *node = c->nodes; node < c->nodes + c->node_count; node++) {
        ls_list extents =
            ls_op_is_source(node->op) ? node->attrs.of[LS_KEY_SHAPE].list : node->declared;
        ls_shape shape;
        if (intended_shape(extents, &shape) == LS_OK && cells_in(&shape) > largest)
            largest = cells_in(&shape);
    }
    return largest;
}

/*
 * The larger a case is, the less often a mutant keeps its size, so that a corpus that fills with
 * large cases does not slow the campaign.
 */
static int64_t budget_for(dice *d, const test_case *old) {
    int64_t budget = random_budget(d);
    int64_t size = old ? largest_written_tensor(old) : 0;
    if (size > budget && size <= DRAFT_MOST_CELLS / 3 && random_between(d, 1, size) <= CHEAP_CELLS)
        return size;
    return budget;
}

static void edit_case(draft *d, const test_case *old, const test_case *donor) {
    edit change = (edit)random_index(d->dice, EDIT_TOTAL);
    // For a target that is about words, most edits are of words.
    if (chance(d->dice, d->profile->special_percent / 2))
        change = chance(d->dice, 50) ? EDIT_PATCH : EDIT_DATA;
    if (old->node_count > 0 && profile_takes_type(d->profile, old->nodes[0].values.type))
        d->type = old->nodes[0].values.type;
    replay(d, old, donor ? EDIT_NOTHING : change);
    if (donor)
        replay(d, donor, EDIT_NOTHING);
    if (d->c->node_count == 0) {
        ls_shape shape = random_shape(d->dice, d->tensor_cells);
        add_random_source(d, &shape);
    }
    if (draft_op_count(d) == 0 || chance(d->dice, 5))
        add_random_ops(d, 1);
    for (setting key = 0; key < SETTING_TOTAL; key++) {
        if (change == EDIT_NOTHING || chance(d->dice, 8))
            draw_setting(d, key);
        else
            inherit_setting(d, key, old->settings[key]);
    }
}

static bool may_start_foldable(draft *d) {
    return d->tensor_cells <= CHEAP_CELLS && !d->profile->is_about &&
           chance(d->dice, FOLDABLE_PERCENT) && start_foldable(d);
}

static void start_case(draft *d) {
    if (d->profile->makes_motifs || !(start_with_idioms(d) || may_start_foldable(d)))
        d->profile->start(d);
    // An output in its midst would keep a motif from being matched.
    for (size_t id = 0; id < d->c->node_count; id++)
        d->is_output[id] |= !d->keeps_data[id] && chance(d->dice, 5);
    for (setting key = 0; d->c->node_count > 0 && key < SETTING_TOTAL; key++)
        draw_setting(d, key);
}

/* Whether a foreign backend can take the draft. Its ops were checked as they were added. */
static bool suits_backend(const draft *d) {
    const support *s = d->profile->supports;
    for (size_t id = 0; s && !s->has_kernels && id < d->c->node_count; id++)
        if (ls_op_is_source(d->c->nodes[id].op) && !supports_source(s, &d->shapes[id]))
            return false;
    return !s || d->has_backend_op;
}

static bool has_empty_tensor(const draft *d) {
    for (size_t id = 0; id < d->c->node_count; id++)
        if (cells_in(&d->shapes[id]) == 0)
            return true;
    return false;
}

static bool make_mutant(draft *d, const test_case *old, const test_case *donor) {
    // An edit of a small case would leave a middling budget unused.
    bool outgrows = old && d->tensor_cells <= MIDDLING_CELLS &&
                    d->tensor_cells > CHEAP_CELLS + 2 * largest_written_tensor(old);
    if (d->profile->template_text) {
        if (!draw_instance(d, outgrows ? NULL : old))
            return false;
        for (setting key = 0; key < SETTING_TOTAL; key++)
            draw_setting(d, key);
    } else {
        draw_main_type(d);
        if (old && !outgrows)
            edit_case(d, old, donor);
        else
            start_case(d);
        draw_gradients(d, outgrows ? NULL : old);
        if (d->profile->needs_gradients && !d->has_gradient)
            return false;
        draft_seal(d);
    }
    if (d->profile->excluded_data & NO_EMPTY_TENSORS && has_empty_tensor(d))
        return false;
    int fresh_percent = old && !outgrows ? 15 : 85;
    aim_at_operands(d, fresh_percent);
    aim_at_conversions(d, fresh_percent);
    avoid_i64_overflow(d);
    if (!fit_indices(d, fresh_percent))
        return false;
    if (!d->profile->template_text && !d->profile->supports && d->c->node_count > 0 &&
        !d->has_gradient && chance(d->dice, d->profile->spoiled_percent))
        spoil(d);
    if (d->c->node_count == 0 || draft_work(d) < d->profile->large_work / LARGE_SLACK)
        return false;
    // One overflow can leave nothing of a product, or of a gradient, to judge.
    if ((d->profile->large_work > 0 && d->matmul_terms > 0) ||
        (d->has_gradient && !d->profile->template_text && chance(d->dice, 80)))
        moderate_data(d);
    if (!keep_in_range(d))
        return false;
    draw_layouts(d);
    draw_spellings(d);
    const support *s = d->profile->supports;
    for (setting key = 0; s && key < SETTING_TOTAL; key++)
        if (!(s->settings >> key & 1))
            d->c->settings[key] = key == SETTING_THREADS ? 1 : setting_table[key].unset;
    return suits_backend(d) && !has_types_of(d->c, d->profile->excluded_types);
}

static char *write_mutant(const profile *wanted, dice *d, const test_case *old,
                          const test_case *donor, size_t *length) {
    draft made = draft_start(
        d, wanted, wanted->large_work > 0 ? large_budget(wanted->large_work) : budget_for(d, old));
    char *text = NULL;
    // Some cases use raw words: if all were decimals, a word that the writer misprints could never
    // reach a target.
    if (make_mutant(&made, old, donor) && is_worth_trying(wanted->triggers, made.c, d))
        text = required(case_write(made.c, (write_style){.raw_words = chance(d, 25)}, length));
    case_free(made.c);
    return text;
}

size_t mutate(const profile *wanted, uint64_t seed, bytes text, bytes donor, void *out,
              size_t room) {
    dice d = {.seed = seed};
    int fresh_percent = wanted->makes_motifs ? FRESH_MOTIF_PERCENT : FRESH_PERCENT;
    test_case *old = chance(&d, fresh_percent) ? NULL : read_bytes(text);
    test_case *other = old ? read_bytes(donor) : NULL;
    model whole = {0};
    profile choosy = *wanted;
    choosy.excluded_data |= draw_spent_data(wanted->triggers, &d);
    profile cutting = choosy;
    cutting.model = &whole;
    profile lenient = *wanted;
    lenient.triggers = NULL;
    bool is_cut =
        old && wanted->makes_motifs && chance(&d, WINDOW_PERCENT) && model_open(&whole, old);
    size_t written = 0;
    for (int try = 0; written == 0 && try < TRIES; try++) {
        size_t length = 0;
        const profile *within = try < CHOOSY_TRIES ? &choosy : &lenient;
        char *mutant = is_cut && try < EDITS
                           ? write_mutant(&cutting, &d, NULL, NULL, &length)
                           : write_mutant(within, &d, try < EDITS ? old : NULL, other, &length);
        if (mutant && length <= room)
            memcpy(out, mutant, written = length);
        free(mutant);
    }
    model_close(&whole);
    case_free(old);
    case_free(other);
    return written;
}

char *fresh_case(const profile *wanted, uint64_t seed) {
    char text[MOST_INPUT_BYTES];
    size_t length = mutate(wanted, seed, (bytes){0}, (bytes){0}, text, sizeof text);
    return length > 0 ? required(strndup(text, length)) : NULL;
}
