#include "oracle/backends/card.h"

#include <stdio.h>

backend_card card_of(const backend *b) {
    backend_card card = {.takes_layouts = b->settings >> SETTING_LAYOUT & 1,
                         .is_foreign = b->supports};
    snprintf(card.name, sizeof card.name, "%s", b->name);
    snprintf(card.version, sizeof card.version, "%s", b->version ? b->version : LOCKSTEP_VERSION);
    snprintf(card.contract_name, sizeof card.contract_name, "%s",
             b->contract_name ? b->contract_name : "strict");
    for (int i = 0; i < MOST_VARIANTS && b->variant_name(i); i++)
        snprintf(card.variants[i], sizeof card.variants[i], "%s", b->variant_name(i));
    if (b->supports)
        card.supports = *b->supports;
    return card;
}
