#include "fuzz/generate/spoil.h"

#include "fuzz/generate/indices.h"
#include "fuzz/generate/intent.h"
#include "fuzz/generate/layers.h"
#include "fuzz/generate/types.h"

#include <string.h>

enum {
    MOST_ITEMS = 16,
    TRIES = 6,
};

static int64_t odd_number(dice *d, int64_t old) {
    static const int64_t edges[] = {
        0,
        1,
        8,
        INT64_C(1) << 20,
        (INT64_C(1) << 20) + 1,
        INT64_C(1) << 32,
        LS_MAX_CELLS,
        LS_MAX_CELLS + 1,
        INT64_MAX,
    };
    if (chance(d, 30))
        return RANDOM_ITEM(d, edges);
    return old < LS_MAX_CELLS && old > -LS_MAX_CELLS ? old + random_between(d, -3, 3) : 2;
}

/* Drops, repeats or changes an item, or pads the list past the greatest rank. Items stay at or
 * above `least`. */
static void damage_list(draft *d, ls_list *list, int64_t least) {
    int64_t items[MOST_ITEMS + 1] = {0};
    size_t length = list->length < MOST_ITEMS ? list->length : MOST_ITEMS;
    for (size_t i = 0; i < length; i++)
        items[i] = list->items[i];
    size_t place = random_index(d->dice, length + (length == 0));
    size_t roll = length > 0 ? random_index(d->dice, 8) : 1;
    if (roll == 0) {
        memmove(items + place, items + place + 1, (--length - place) * sizeof *items);
    } else if (roll == 1) {
        memmove(items + place + 1, items + place, (length++ - place) * sizeof *items);
    } else if (roll == 2) {
        while (length <= LS_MAX_RANK)
            items[length++] = 1;
    } else {
        int64_t item = odd_number(d->dice, items[place]);
        items[place] = item < least ? least : item;
    }
    *list = draft_list(d, items, length);
}

static void damage_parents(draft *d, case_node *node) {
    int64_t parents[MOST_ITEMS + 1];
    size_t length = node->parents.length < MOST_ITEMS ? node->parents.length : MOST_ITEMS;
    for (size_t i = 0; i < length; i++)
        parents[i] = node->parents.items[i];
    // The new parent may have the wrong shape, come later in the graph, or be an unknown parent
    // (-1).
    int64_t other = random_between(d->dice, -1, (int64_t)d->c->node_count - 1);
    if (length > 0 && chance(d->dice, 70))
        parents[random_index(d->dice, length)] = other;
    else if (length > 0 && chance(d->dice, 50))
        length = random_index(d->dice, length);
    else
        parents[length++] = other;
    node->parents = draft_list(d, parents, length);
    node->unknown_parent = "nobody";
}

static void damage_data(draft *d, case_data *data, int64_t cells) {
    if (chance(d->dice, 50)) {
        patch *past = draft_new(d, 1, sizeof *past);
        past->index = chance(d->dice, 80) ? cells : INT64_MAX;
        data->patches = past;
        data->patch_count = 1;
        return;
    }
    data->kind = chance(d->dice, 70) ? DATA_LISTED : DATA_CYCLE;
    data->seed = 0;
    data->words.length = data->kind == DATA_CYCLE ? 0 : (size_t)(cells < 5 ? cells : 5) ^ 1;
    data->words.items = draft_new(d, data->words.length, sizeof(float));
}

static ls_type other_type(draft *d) {
    return random_type(d->dice, ~d->profile->excluded_types);
}

/* Gives a node a list that it had left out, of any length. */
static void add_list(draft *d, case_node *node, ls_key key) {
    int64_t items[LS_MAX_RANK];
    size_t length = random_index(d->dice, 5);
    for (size_t i = 0; i < length; i++)
        items[i] = odd_number(d->dice, 2);
    node->attrs.of[key].list = draft_list(d, items, length);
    node->attrs.omitted &= ~(UINT64_C(1) << key);
}

static void damage_attribute(draft *d, case_node *node) {
    for (ls_key key = 0; (int)key < LS_KEY_TOTAL; key++) {
        ls_value *value = &node->attrs.of[key];
        // A layer has many keys, and damage to the first would hide the checks of the others.
        if (!ls_op_takes(node->op, key) || (is_layer(node->op) && chance(d->dice, 60)))
            continue;
        if (ls_attrs_omit(&node->attrs, key)) {
            if (ls_keys[key].kind == LS_KIND_LENGTHS && chance(d->dice, 25))
                add_list(d, node, key);
        } else if (ls_key_is_list(key))
            damage_list(d, &value->list, ls_keys[key].kind == LS_KIND_SHAPE ? 0 : INT64_MIN);
        else if (ls_keys[key].kind == LS_KIND_AXIS || key == LS_KEY_STEP)
            value->integer = odd_number(d->dice, value->integer) * (chance(d->dice, 30) ? -1 : 1);
        else if (ls_keys[key].kind == LS_KIND_TYPE)
            value->integer = other_type(d);
        else if (ls_keys[key].kind == LS_KIND_LENGTH)
            value->integer = random_between(d->dice, 1, 2 * value->integer + 1);
        else if (ls_keys[key].kind == LS_KIND_CHOICE)
            value->integer = random_between(d->dice, 0, ls_keys[key].choice_count - 1);
        else if (ls_keys[key].kind == LS_KIND_FLAG && is_layer(node->op))
            value->integer ^= 1;
        else if (key == LS_KEY_IGNORE)
            value->integer = odd_number(d->dice, value->integer);
    }
}

static void damage(draft *d, size_t id) {
    case_node *node = &d->c->nodes[id];
    size_t roll = random_index(d->dice, 10);
    if (!ls_op_is_source(node->op)) {
        if (roll < 4)
            damage_parents(d, node);
        else if (roll == 4)
            damage_list(d, &node->declared, 0);
        else
            damage_attribute(d, node);
    } else if (roll == 0) {
        node->op = id == 0 ? LS_OP_PARAM : LS_OP_INPUT;
    } else if (roll == 1) {
        node->values = (domain){node->values.type}; // The words that it lists are zeros.
        damage_data(d, &node->data, cells_in(&d->shapes[id]));
    } else if (roll == 2) {
        node->values = (domain){other_type(d)};
        node->data = (case_data){.kind = DATA_IOTA};
    } else {
        damage_attribute(d, node);
        if (chance(d->dice, 90))
            // Iota fits any shape, so the data cannot be the first error.
            node->data = (case_data){.kind = DATA_IOTA};
    }
}

/*
 * Returns the refusal of the first ill-formed node. If the node is refused the same way without its
 * declared shape, that is mostly dropped, so that the direct call can be tested too.
 */
static ls_status first_refusal(draft *d) {
    ls_shape shapes[DRAFT_MOST_NODES];
    for (size_t id = 0; id < d->c->node_count; id++) {
        case_node *node = &d->c->nodes[id];
        ls_status refusal = intend(node, id, shapes, &shapes[id]);
        if (refusal == LS_OK)
            continue;
        case_node bare = *node;
        bare.has_declared = false;
        bare.declared = (ls_list){0};
        if (chance(d->dice, 75) && intend(&bare, id, shapes, &shapes[id]) == refusal)
            *node = bare;
        return refusal;
    }
    return LS_OK;
}

static void expect_refusal(draft *d, ls_status refusal) {
    d->c->expectations = draft_new(d, 1, sizeof *d->c->expectations);
    d->c->expectations[d->c->expectation_count++] =
        (expectation){.kind = EXPECT_REFUSAL, .refusal = refusal};
}

void spoil(draft *d) {
    test_case *c = d->c;
    if (chance(d->dice, 40) && spoil_an_index(d)) {
        expect_refusal(d, LS_BAD_INDEX);
        return;
    }
    case_node sound[DRAFT_MOST_NODES];
    memcpy(sound, c->nodes, c->node_count * sizeof *sound);
    for (int try = 0; try < TRIES; try++) {
        // Two mistakes, in one node or in two, test which of them is named.
        size_t id = random_index(d->dice, c->node_count);
        damage(d, id);
        if (chance(d->dice, 25))
            damage(d, chance(d->dice, 60) ? id : random_index(d->dice, c->node_count));

        ls_status refusal = first_refusal(d);
        if (refusal != LS_OK) {
            expect_refusal(d, refusal);
            return;
        }
        memcpy(c->nodes, sound, c->node_count * sizeof *sound);
    }
}
