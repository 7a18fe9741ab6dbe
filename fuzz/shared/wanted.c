#include "fuzz/shared/wanted.h"

profile campaign_profile(shared_state *shared, const profile *cases) {
    profile wanted = profile_within(cases, &shared->info, &shared->terms, shared->excluded);
    wanted.excluded_types = shared->excluded_types;
    wanted.turns = &shared->turns;
    wanted.favoured_types = untried_types(shared);
    wanted.triggers = shared->info.is_foreign ? &shared->triggers : NULL;
    bool favours = wanted.allows && (shared->info.supports.is_remote || wanted.makes_motifs);
    for (ls_op op = 0; favours && (int)op < LS_OP_TOTAL; op++) {
        const op_tally *seen = &shared->tally.ops[op];
        if (seen->judged == 0 && seen->tried < TRIES_TO_FAVOUR && !ls_op_is_source(op) &&
            profile_allows(&wanted, op))
            ops_add(&wanted.favoured, op);
    }
    return wanted;
}
