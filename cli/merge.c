/* oracle merge */
#include "fuzz/cluster/merge.h"
#include "cli/commands.h"
#include "oracle/case/find.h"
#include "oracle/support/files.h"
#include "oracle/support/status.h"

#include <argp.h>
#include <unistd.h>

typedef struct merge_state {
    const char *out;
    const char *const *sources;
    size_t count;
} merge_state;

static const char help[] = "Join campaigns into one folder, with one finding for each cause, "
                           "one corpus and one report.\v"
                           "The folder may hold a campaign already. Merging the same again changes "
                           "nothing. The exit status is as for `oracle fuzz`.\n\n"
                           "Example:\n"
                           "  oracle merge laptop/nightly server/nightly --out all";

static const struct argp_option option_list[] = {
    {"out", 'o', "DIR", 0, "The folder to merge into", 0},
    {0},
};

static error_t parse(int key, char *argument, struct argp_state *state) {
    merge_state *merge = state->input;
    switch (key) {
    case 'o':
        merge->out = argument;
        return 0;
    case ARGP_KEY_ARGS:
        merge->sources = (const char *const *)state->argv + state->next;
        merge->count = (size_t)(state->argc - state->next);
        return 0;
    case ARGP_KEY_END:
        if (!merge->out || merge->count == 0)
            argp_error(state, "name some campaigns' folders, and --out");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

int merge_main(int argc, char **argv) {
    merge_state merge = {0};
    argp_parse(&(struct argp){option_list, parse, "DIR... --out DIR", help}, argc, argv, 0, NULL,
               &merge);
    for (size_t i = 0; i < merge.count; i++) {
        if (access(path_of("%s/campaign.json", merge.sources[i]).text, F_OK) != 0 &&
            !is_folder(path_of("%s/findings", merge.sources[i]).text)) {
            complain(0, "%s is no campaign: it has neither campaign.json nor findings",
                     merge.sources[i]);
            return STATUS_TROUBLE;
        }
    }
    return campaigns_merge(merge.out, merge.sources, merge.count)
               ? pronounce_merged(merge.out, NULL, false)
               : STATUS_TROUBLE;
}
