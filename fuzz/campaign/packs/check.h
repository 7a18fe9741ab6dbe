/* Checking many small cases with one compile, and each by itself. */
#pragma once

#include "fuzz/campaign/packs/recording.h"
#include "fuzz/campaign/plan.h"
#include "fuzz/generate/data_classes.h"

enum {
    MOST_MEMBERS = 64,
};

typedef struct member {
    test_case *drawn;
    test_case *data[DATA_CLASSES]; /* The same graph with each set of data that it is to get. */
    size_t data_count;

    /* The first failure or else, with the cells of all runs, the best verdict. */
    verdict verdict;
    const test_case *failed; /* Which of `data` failed, or NULL. */
    char *failed_pack;       /* The text of the pack that it failed in. */
} member;

typedef struct packer {
    const campaign_plan *plan;
    shared_state *shared;
    fuzzer_status *status;
    dice dice;
    recording tested, rival;
    int stepping;        /* As in call_mode, for packs with `layout=stepped`. */
    bool notes_features; /* The packs count towards the campaign's coverage. */
    uint32_t rarest;     /* The least that note_backend_features has returned. */
} packer;

/* Loads the backends. Returns false after reporting trouble. */
bool packer_open(packer *p, const campaign_plan *plan, shared_state *shared, fuzzer_status *status,
                 uint64_t seed);

/* Makes a member of a well-formed case, which it takes over, with its own data or with that of
 * every class. If no backend would run it, returns false and says why in its verdict. That compiles
 * nothing. Close the member either way. */
bool member_open(packer *p, member *m, test_case *c, bool varies_data);
void member_close(member *m);

/* Gives each member its verdict. They must have the same settings. A pack that fails as a whole is
 * halved until the member at fault is alone; if there is none, the pack itself is sampled. */
void check_pack(packer *p, member *members, size_t count);

/* For checks that go to the backends themselves. */
check_options direct_options(const packer *p);

/* Whether a failure shows in cells, and so leaves the other members' results to judge. */
static inline bool is_failure_of_cells(const verdict *v) {
    return v->table.kinds != 0;
}
