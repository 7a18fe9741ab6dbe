#include "oracle/check/model/unit.h"

#include <stdlib.h>
#include <string.h>

#include "oracle/case/edit.h"
#include "oracle/support/status.h"

enum {
    NO_RESULT = -1, /* The key of a source, and of a step within a unit. */
};

/* The results of one unit share a key, and the units are in the order of their keys. */
typedef struct keyed_result {
    int64_t key, id;
} keyed_result;

static int compare_ids(const void *a, const void *b) {
    int64_t first = *(const int64_t *)a;
    int64_t second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

static int compare_results(const void *a, const void *b) {
    const keyed_result *first = a;
    const keyed_result *second = b;
    int order = compare_ids(&first->key, &second->key);
    return order ? order : compare_ids(&first->id, &second->id);
}

static ls_list sorted_copy(ls_arena *arena, int64_t *ids, size_t count) {
    qsort(ids, count, sizeof *ids, compare_ids);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || ids[kept - 1] != ids[i])
            ids[kept++] = ids[i];
    return (ls_list){kept,
                     kept > 0 ? required(ls_arena_copy(arena, ids, kept, sizeof *ids)) : NULL};
}

static int64_t *find_keys(const test_case *c, const backend *tested) {
    int64_t *keys = required(calloc(c->node_count, sizeof *keys));
    bool *needed = case_needed_nodes(c, false);
    for (size_t id = 0; id < c->node_count; id++) {
        keys[id] = needed[id] && !ls_op_is_source(c->nodes[id].op) ? (int64_t)id : NO_RESULT;
        if (gets_original(tested, c) && keys[id] != NO_RESULT)
            keys[id] = tested->producer_of(c, id);
    }
    free(needed);
    // An output is judged even if the import did not say which value it is.
    for (size_t i = 0; i < c->outputs.length; i++) {
        int64_t id = c->outputs.items[i];
        if (keys[id] == NO_RESULT && !ls_op_is_source(c->nodes[id].op))
            keys[id] = INT32_MAX + id;
    }
    return keys;
}

typedef struct unit_search {
    const test_case *c;
    const int64_t *keys;
    size_t *last_seen; /* By id: 1 + the number of the last unit that met the node. */
    int64_t *nodes, *operands;
} unit_search;

static unit unit_of(const unit_search *s, const keyed_result *results, size_t count, size_t number,
                    ls_arena *arena) {
    size_t nodes = 0;
    size_t operands = 0;
    for (; nodes < count; nodes++) {
        s->nodes[nodes] = results[nodes].id;
        s->last_seen[results[nodes].id] = number + 1;
    }
    unit made = {.results = sorted_copy(arena, s->nodes, count)};
    for (size_t next = 0; next < nodes; next++) {
        ls_list parents = s->c->nodes[s->nodes[next]].parents;
        for (size_t i = 0; i < parents.length; i++) {
            int64_t id = parents.items[i];
            if (s->last_seen[id] == number + 1)
                continue;
            s->last_seen[id] = number + 1;
            if (ls_op_is_source(s->c->nodes[id].op) ||
                (s->keys[id] != NO_RESULT && s->keys[id] < results->key))
                s->operands[operands++] = id;
            else
                s->nodes[nodes++] = id;
        }
    }
    made.nodes = sorted_copy(arena, s->nodes, nodes);
    made.operands = sorted_copy(arena, s->operands, operands);
    return made;
}

unit *find_units(const test_case *c, const backend *tested, ls_arena *arena, size_t *count) {
    int64_t *keys = find_keys(c, tested);
    unit_search s = {c, keys, required(calloc(c->node_count, sizeof(size_t))),
                     required(calloc(c->node_count, sizeof(int64_t))),
                     required(calloc(c->node_count, sizeof(int64_t)))};
    keyed_result *results = required(calloc(c->node_count, sizeof *results));
    size_t result_count = 0;
    for (size_t id = 0; id < c->node_count; id++)
        if (keys[id] != NO_RESULT)
            results[result_count++] = (keyed_result){keys[id], (int64_t)id};
    qsort(results, result_count, sizeof *results, compare_results);
    unit *units = required(ls_arena_new(arena, result_count + 1, sizeof *units));
    *count = 0;
    for (size_t first = 0, end = 0; first < result_count; first = end, ++*count) {
        while (end < result_count && results[end].key == results[first].key)
            end++;
        units[*count] = unit_of(&s, results + first, end - first, *count, arena);
    }
    free(results);
    free(s.operands);
    free(s.nodes);
    free(s.last_seen);
    free(keys);
    return units;
}

ls_list ids_of_units(const unit *units, size_t count, bool only_results, ls_arena *arena) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += units[i].nodes.length;
    int64_t *ids = required(ls_arena_new(arena, total + 1, sizeof *ids));
    total = 0;
    for (size_t i = 0; i < count; i++) {
        ls_list some = only_results ? units[i].results : units[i].nodes;
        memcpy(ids + total, some.items, some.length * sizeof *ids);
        total += some.length;
    }
    return sorted_copy(arena, ids, total);
}
