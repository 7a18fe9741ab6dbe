#include "fuzz/campaign/packs/fuzzer.h"

#include "fuzz/campaign/corpus.h"
#include "fuzz/campaign/packs/pieces.h"
#include "fuzz/generate/mutate.h"
#include "fuzz/generate/pack.h"
#include "fuzz/shared/account.h"
#include "fuzz/shared/wanted.h"
#include "oracle/case/file.h"
#include "oracle/case/write.h"
#include "oracle/check/check.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAST_MEMBERS = 4,
    MOST_NODES = 320, /* A pack is full at this many, since a compiler's passes are not linear. */
    /* A pack of a rare kind waits for its members while this many times as many are drawn. */
    WAITING_FACTOR = 6,
    LARGE_PERCENT = 15,
    PARENTS = 512,
    MOST_MUTANT_PERCENT = 30,
    RARE = 3, /* A feature is rare until this many packs have reached it. */
};

/* The packs are sized so that about this share of them fail as a whole. */
#define FAILING_SHARE 0.2
#define FORGETTING 0.97

/* A pack that is being filled. */
typedef struct open_pack {
    member members[MOST_MEMBERS];
    const fuzz_target *targets[MOST_MEMBERS]; /* NULL for a large case. */
    size_t count, nodes;
    uint64_t opened_at; /* By the count of inputs. */
} open_pack;

typedef struct parent {
    const fuzz_target *target;
    char *text;
} parent;

typedef struct pack_fuzzer {
    packer p;
    const campaign_folder *folder;
    open_pack packs[PACK_KINDS];
    size_t size; /* The members of a full pack. */
    /* The members of the latest packs, and those of them that made a whole pack fail. */
    double recent_members, recent_spoilers;
    parent parents[PARENTS]; /* A ring. */
    size_t parents_added;
} pack_fuzzer;

static void add_parent(pack_fuzzer *f, const fuzz_target *target, char *text) {
    parent *oldest = &f->parents[f->parents_added++ % PARENTS];
    free(oldest->text);
    *oldest = (parent){target, text};
}

static bool is_packed(const campaign_plan *plan, size_t target) {
    return packed_targets(plan) >> target & 1;
}

static void load_corpus(pack_fuzzer *f) {
    size_t share = PARENTS / (size_t)__builtin_popcount(f->p.plan->targets);
    for (size_t i = 0; fuzz_targets[i]; i++) {
        path corpus = corpus_path(f->folder, fuzz_targets[i]);
        listing list = is_packed(f->p.plan, i) ? folder_list(corpus.text) : (listing){0};
        size_t count = list.count > 0 ? (size_t)list.count : 0;
        size_t first = count > 0 ? random_index(&f->p.dice, count) : 0;
        for (size_t taken = 0; taken < count && taken < share; taken++) {
            path where =
                path_of("%s/%s", corpus.text, list.entries[(first + taken) % count]->d_name);
            char *text = case_file_load(where.text, &(size_t){0}, &(case_error){0});
            if (text)
                add_parent(f, fuzz_targets[i], text);
        }
        listing_free(&list);
    }
}

/* Compilers rewrite graphs, so the targets that are about those get most of the members. */
static int weight_of(const fuzz_target *target) {
    if (target->cases->makes_motifs)
        return 7;
    return target == &graph_target ? 2 : 1;
}

static const fuzz_target *draw_target(pack_fuzzer *f) {
    const fuzz_target *drawn = &graph_target;
    int64_t total = 0;
    for (size_t i = 0; fuzz_targets[i]; i++) {
        int weight = is_packed(f->p.plan, i) ? weight_of(fuzz_targets[i]) : 0;
        if (weight > 0 && random_between(&f->p.dice, 1, total += weight) <= weight)
            drawn = fuzz_targets[i];
    }
    return drawn;
}

/* The next case, or NULL. Few parents get few mutants. */
static test_case *draw_case(pack_fuzzer *f, const fuzz_target **target) {
    packer *p = &f->p;
    size_t parents = f->parents_added < PARENTS ? f->parents_added : PARENTS;
    parent from = {draw_target(f), ""};
    if (chance(&p->dice, parents < MOST_MUTANT_PERCENT ? (int)parents : MOST_MUTANT_PERCENT))
        from = f->parents[random_index(&p->dice, parents)];
    profile wanted = campaign_profile(p->shared, from.target->cases);
    if (p->plan->has_large_cases && chance(&p->dice, LARGE_PERCENT)) {
        wanted = large_profile(p->plan, chance(&p->dice, 70) ? 0x1p16 : 0x1p18);
        wanted.turns = &p->shared->turns;
        wanted.triggers = &p->shared->triggers;
        from = (parent){NULL, ""};
    }
    *target = from.target;
    char text[MOST_INPUT_BYTES];
    size_t length = mutate(&wanted, random_bits(&p->dice), (bytes){from.text, strlen(from.text)},
                           (bytes){0}, text, sizeof text);
    return read_bytes((bytes){text, length});
}

static char *text_of_member(const member *m) {
    return required(case_write(m->drawn, (write_style){0}, &(size_t){0}));
}

/* Returns false for trouble. */
static bool account_for_member(packer *p, const member *m) {
    if (m->verdict.outcome == OUTCOME_NO_WORKER)
        return complain_false(0, "%s", m->verdict.message);
    char *text = text_of_member(m);
    const char *canary =
        account_for_case(p->shared, p->status, text, strlen(text), m->drawn, &m->verdict, true);
    free(text);
    test_case *c = canary ? read_bytes((bytes){canary, strlen(canary)}) : NULL;
    if (c) {
        check_options options = direct_options(p);
        verdict v;
        check_case(c, &options, &v);
        account_for_canary(p->shared, &v);
    }
    case_free(c);
    if (m->failed) {
        p->status->counts.failed++;
        sample_member(p, m);
    }
    return true;
}

/* It is not known which member reached a rare feature, so all become parents. The mutants of the
 * right one then tend to reach it again, and so take over the ring. */
static void keep_members(pack_fuzzer *f, const open_pack *pack) {
    for (size_t i = 0; f->p.rarest < RARE && i < pack->count; i++) {
        if (!pack->targets[i] || pack->members[i].failed)
            continue;
        char *text = text_of_member(&pack->members[i]);
        if (f->p.rarest == 0)
            corpus_add(corpus_path(f->folder, pack->targets[i]).text, text, strlen(text));
        add_parent(f, pack->targets[i], text);
    }
}

/* The first packs are small, so that a short campaign has results. */
static void resize_packs(pack_fuzzer *f, const open_pack *pack) {
    f->recent_members = FORGETTING * f->recent_members + (double)pack->count;
    f->recent_spoilers *= FORGETTING;
    for (const member *m = pack->members; m < pack->members + pack->count; m++)
        f->recent_spoilers += m->failed && !is_failure_of_cells(&m->verdict);
    double best = FAILING_SHARE * f->recent_members / f->recent_spoilers;
    f->size = (size_t)fmax(fmin(best, fmin(2 * (double)f->size, MOST_MEMBERS)), LEAST_MEMBERS);
}

static int draw_stepping(packer *p) {
    bool goes_backwards = p->shared->info.supports.of[LS_OP_INPUT].takes & LS_TAKES_STRIDES;
    placement drawn = (placement)random_between(&p->dice, PLACED_EVERY_OTHER, PLACEMENTS - 1);
    return drawn == PLACED_BACKWARDS && !goes_backwards ? 0 : (int)drawn - PLACED_EVERY_OTHER;
}

static bool check_and_empty(pack_fuzzer *f, open_pack *pack) {
    packer *p = &f->p;
    progress_enter(&p->status->progress, STAGE_ORACLE, NULL);
    p->stepping = draw_stepping(p);
    p->rarest = UINT32_MAX;
    p->notes_features = true;
    check_pack(p, pack->members, pack->count);
    p->notes_features = false;
    keep_members(f, pack);
    resize_packs(f, pack);
    bool goes_on = true;
    for (member *m = pack->members; m < pack->members + pack->count; m++) {
        goes_on = goes_on && account_for_member(p, m);
        member_close(m);
    }
    pack->count = pack->nodes = 0;
    progress_enter(&p->status->progress, STAGE_HOUSEKEEPING, NULL);
    return goes_on;
}

static bool add_member(pack_fuzzer *f) {
    const fuzz_target *target;
    test_case *c = draw_case(f, &target);
    f->p.status->counts.inputs++;
    if (!c)
        return true;
    open_pack *pack = &f->packs[pack_kind_of(c)];
    if (pack->count > 0)
        memcpy(c->settings, pack->members[0].drawn->settings, sizeof c->settings);
    else
        pack->opened_at = f->p.status->counts.inputs;
    member *m = &pack->members[pack->count];
    if (member_open(&f->p, m, c, true)) {
        pack->targets[pack->count++] = target;
        pack->nodes += c->node_count;
        return true;
    }
    bool goes_on = account_for_member(&f->p, m);
    member_close(m);
    return goes_on;
}

static bool is_due(const pack_fuzzer *f, const open_pack *pack) {
    uint64_t waited = f->p.status->counts.inputs - pack->opened_at;
    return pack->count >= f->size || pack->nodes >= MOST_NODES ||
           (pack->count > 0 && waited >= WAITING_FACTOR * f->size);
}

void check_packs(const campaign_folder *folder, const campaign_plan *plan, shared_state *shared,
                 fuzzer_status *fuzzer, uint64_t seed) {
    static pack_fuzzer f;
    f.folder = folder;
    f.size = LEAST_MEMBERS;
    f.recent_members =
        2 * MOST_MEMBERS; // Or one early failure would keep the packs small for long.
    omp_set_num_threads(1);
    if (!packer_open(&f.p, plan, shared, fuzzer, seed))
        return;
    load_corpus(&f);
    for (bool goes_on = true; goes_on;) {
        goes_on = add_member(&f);
        for (open_pack *pack = f.packs; goes_on && pack < f.packs + PACK_KINDS; pack++) {
            wait_if_ending(shared);
            goes_on = !is_due(&f, pack) || check_and_empty(&f, pack);
        }
    }
}
