#include "oracle/check/locate.h"

#include "oracle/case/cut.h"
#include "oracle/check/cost.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_ATTEMPTS = 200, /* Limits the attempts to shrink a group, to keep the search linear. */
};

typedef struct search {
    const trial *original;
    call_mode how;
    cutter cutter;
    int64_t *group, *candidate; /* ids of op nodes */
    size_t group_size;
    verdict found;
    /* Some cut did not fit in memory, so a group that is found may be too large. */
    bool lacks_memory;
} search;

/* Whether the nodes diverge when cut out. If so, that divergence becomes the one found. */
static bool diverges_alone(search *s, const int64_t *nodes, size_t count) {
    const trial *original = s->original;
    test_case *cut = case_cut(&s->cutter, (ls_list){count, nodes});
    if (!cut)
        return false;
    verdict v = {.outcome = OUTCOME_OK};
    trial t;
    bool agrees = trial_open(&t, cut, original->options, &v);
    if (agrees) {
        t.spare_memory = original->spare_memory - memory_for(&t.built, t.backend, t.liberties);
        agrees = t.spare_memory >= 0;
        s->lacks_memory |= !agrees;
    }
    // The divergence may depend on state that the earlier runs left behind.
    for (int64_t run = 0; agrees && run <= original->run; run++)
        agrees = trial_denote(&t, run, &v) && trial_compare(&t, s->how, &v);
    trial_close(&t);
    case_free(cut);
    if (v.outcome == OUTCOME_DIVERGENCE)
        s->found = v;
    return v.outcome == OUTCOME_DIVERGENCE;
}

/* Tries each node that a wrong result depends on. A side effect may come from any node. */
static bool find_single_node(search *s, const verdict *v) {
    const test_case *c = s->original->built.c;
    bool any_node = v->table.differing == 0 && v->mismatch != MISMATCH_WRONG_SHAPE;
    int64_t *feeds = memset(s->candidate, 0, c->node_count * sizeof *feeds);
    feeds[v->node_id] = true;
    for (int64_t id = v->node_id; id >= 0; id--)
        for (size_t i = 0; feeds[id] && i < c->nodes[id].parents.length; i++)
            feeds[c->nodes[id].parents.items[i]] = true;

    for (size_t i = 0; i < s->group_size; i++)
        if ((any_node || feeds[s->group[i]]) && diverges_alone(s, &s->group[i], 1))
            return true;
    return false;
}

/* Drops ever smaller stretches of the group while the divergence remains. */
static void shrink_group(search *s) {
    int attempts = 0;
    for (size_t stretch = s->group_size / 2; stretch > 0 && attempts < MOST_ATTEMPTS;) {
        bool shrunk = false;
        for (size_t start = 0; start < s->group_size && attempts < MOST_ATTEMPTS; attempts++) {
            size_t end = start + stretch < s->group_size ? start + stretch : s->group_size;
            size_t count = s->group_size - (end - start);
            memcpy(s->candidate, s->group, start * sizeof *s->group);
            memcpy(s->candidate + start, s->group + end, (count - start) * sizeof *s->group);
            if (count > 0 && diverges_alone(s, s->candidate, count)) {
                memcpy(s->group, s->candidate, count * sizeof *s->group);
                s->group_size = count;
                shrunk = true;
            } else {
                start = end;
            }
        }
        if (stretch > 1 || !shrunk)
            stretch /= 2;
    }
}

static bool find_group(search *s) {
    if (!diverges_alone(s, s->group, s->group_size))
        return false;
    shrink_group(s);
    for (size_t i = 0; s->group_size > 1 && i < s->group_size; i++)
        append_name(s->found.together, sizeof s->found.together,
                    s->original->built.c->nodes[s->group[i]].name);
    return true;
}

void locate(const trial *t, call_mode how, verdict *v) {
    const test_case *c = t->built.c;
    // No part of a template's graph can be run alone.
    if (t->only_op >= 0 || t->options->skips_locating || has_template(t->options->terms) ||
        t->is_estimated || t->holds_only_outputs || gets_original(t->backend, c))
        return;
    search s = {t, how, .group = calloc(c->node_count, sizeof(int64_t)),
                .candidate = calloc(c->node_count, sizeof(int64_t))};
    if (cutter_open(&s.cutter, c, t->built.graph, t->values) && s.group && s.candidate) {
        for (size_t id = 0; id < c->node_count; id++)
            if (!ls_op_is_source(c->nodes[id].op))
                s.group[s.group_size++] = (int64_t)id;
        if (s.group_size > 0 && (find_single_node(&s, v) || (!s.lacks_memory && find_group(&s)))) {
            s.found.run = v->run;
            *v = s.found;
        } else if (s.group_size > 0 && !s.lacks_memory) {
            snprintf(v->together, sizeof v->together, "(the whole case)");
        }
    }
    cutter_close(&s.cutter);
    free(s.group);
    free(s.candidate);
}
