#include "oracle/backends/info.h"

#include <stdio.h>

backend_info backend_info_of(const backend *b) {
    backend_info info = {.takes_layouts = b->settings >> SETTING_LAYOUT & 1,
                         .is_foreign = b->supports};
    snprintf(info.name, sizeof info.name, "%s", b->name);
    snprintf(info.version, sizeof info.version, "%s", b->version ? b->version : LOCKSTEP_VERSION);
    snprintf(info.contract_name, sizeof info.contract_name, "%s",
             b->contract_name ? b->contract_name : "strict");
    for (int i = 0; i < MOST_VARIANTS && b->variant_name(i); i++)
        snprintf(info.variants[i], sizeof info.variants[i], "%s", b->variant_name(i));
    if (b->supports)
        info.supports = *b->supports;
    snprintf(info.platform, sizeof info.platform, "%s", b->platform ? b->platform : "");
    if (b->switches)
        info.switches = *b->switches;
    return info;
}
