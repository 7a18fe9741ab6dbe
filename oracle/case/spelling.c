#include "oracle/case/spelling.h"

#define SPELLING_ROW(ID, word, plainer) [SPELLED_##ID] = {#word, "as-" #word, SPELLED_##plainer},

const spelling_info spelling_table[SPELLING_TOTAL] = {{"", ""}, EACH_SPELLING(SPELLING_ROW)};

bool case_has_spellings(const test_case *c) {
    bool has = false;
    for (setting key = FIRST_SPELLING_SETTING; key < SETTING_TOTAL; key++)
        has |= c->settings[key] != setting_table[key].unset;
    for (size_t id = 0; id < c->node_count; id++)
        has |= c->nodes[id].spelling != SPELLED_PLAIN;
    return has;
}

void case_drop_spellings(test_case *c) {
    for (setting key = FIRST_SPELLING_SETTING; key < SETTING_TOTAL; key++)
        c->settings[key] = setting_table[key].unset;
    for (size_t id = 0; id < c->node_count; id++)
        c->nodes[id].spelling = SPELLED_PLAIN;
}
