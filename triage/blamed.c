#include "triage/blamed.h"

#include <stdlib.h>

static bool turn_to_rival(blamed_backend *b, const check_terms *both) {
    work_order *order = &b->alone.order;
    order->backend = both->rival;
    order->contract_name = NULL;
    b->terms.liberties = both->rival_liberties;
    b->alone.seen.verdict.is_of_rival = false;

    work_order describing = *order;
    describing.command = COMMAND_DESCRIBE;
    describing.text = "";
    describing.text_length = 0;
    describing.info = &b->info;
    b->info.supports.is_remote = true; // It may take as long to load as a Python runtime does.
    worker *loader = &b->alone.judges->workers[SANITIZER_NONE];
    verdict v;
    worker_run(loader, &describing, NULL, &v);
    if (v.outcome != OUTCOME_OK)
        return complain_false(0, "%s: %s", both->rival_name, v.message);
    b->info = loader->shared->info;
    return true;
}

blamed_backend *blamed_by(const witness *w) {
    blamed_backend *b = required(calloc(1, sizeof *b));
    b->alone = *w;
    b->info = *w->order.info;
    b->alone.order.info = &b->info;
    if (!w->order.terms)
        return b;
    b->terms = *w->order.terms;
    b->terms.rival[0] = '\0';
    b->alone.order.terms = &b->terms;
    if (!w->seen.verdict.is_of_rival || turn_to_rival(b, w->order.terms))
        return b;
    free(b);
    return NULL;
}
