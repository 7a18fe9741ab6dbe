/* oracle promote */
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/result.h"
#include "cli/source.h"
#include "oracle/case/file.h"
#include "oracle/case/pin.h"
#include "oracle/support/printable.h"
#include "triage/findings.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    OPTION_TO = 0x200,
};

typedef struct promote_state {
    char **findings;
    int finding_count;
    const char *to;
} promote_state;

static const char help[] =
    "Add each finding's reproducer, and those of its variants, to a regression corpus, under their "
    "names and with the "
    "reference's results pinned. FINDING is its folder, or a file in it.\v"
    "No case in DIR is overwritten, and promoting the same finding again changes nothing.\n\n"
    "Example:\n"
    "  oracle promote nightly/findings/max-nan-lost --to corpus/regressions";

static const struct argp_option option_list[] = {
    {"to", OPTION_TO, "DIR", 0, "The corpus", 0},
    {0},
};

static error_t parse(int key, char *argument, struct argp_state *state) {
    promote_state *promote = state->input;
    if (key == OPTION_TO) {
        promote->to = argument;
    } else if (key == ARGP_KEY_ARGS) {
        promote->findings = state->argv + state->next;
        promote->finding_count = state->argc - state->next;
    } else if (key != ARGP_KEY_END) {
        return ARGP_ERR_UNKNOWN;
    } else if (promote->finding_count == 0) {
        argp_error(state, "name a finding");
    } else if (!promote->to) {
        argp_error(state, "give --to, the corpus to add to");
    }
    return 0;
}

/* The reproducer with its pins, for the caller to free, or NULL. */
static char *pinned_reproducer(const char *folder) {
    static worker runner;
    path where = path_of("%s/repro.case", folder);
    case_result result = {.path = where.text, .ruling.judge = &runner};
    output_list outputs = {0};
    char *pinned = NULL;
    source s;
    if (source_open_case(&s, where.text, &(bindings){0})) {
        // A pin that the reference does not give must be looked into, and not rewritten.
        work_order order = order_for(reference_options(), COMMAND_CHECK, s.text, s.length);
        worker_run(&runner, &order, NULL, &result.ruling.verdict);
        order.command = COMMAND_EVALUATE;
        if (result_status(&result) == STATUS_CLEAN)
            worker_run(&runner, &order, &outputs, &result.ruling.verdict);
        if (result_status(&result) != STATUS_CLEAN) {
            result_print(&result, stderr);
            complain(0, "the case must pass on the reference before it can be promoted");
        } else if (result.ruling.verdict.refusal != LS_OK) {
            pinned = required(strdup(s.text));
        } else {
            pinned = required(
                case_pin(s.text, s.length, s.c, (const ls_tensor *const *)outputs.items).text);
        }
    }
    worker_stop(&runner);
    output_list_free(&outputs);
    source_close(&s);
    return pinned;
}

static bool holds(const char *where, const char *text) {
    case_error error;
    size_t length;
    char *present = case_file_load(where, &length, &error);
    bool same = present && strcmp(present, text) == 0;
    free(present);
    return same;
}

static bool add_to_corpus(const char *to, const char *name, const char *text) {
    path where = path_of("%s/%s.case", to, name);
    for (int n = 2; access(where.text, F_OK) == 0 && !holds(where.text, text); n++)
        where = path_of("%s/%s-%d.case", to, name, n);
    bool is_there = access(where.text, F_OK) == 0;
    if (!is_there && !(folder_make(to) && file_save(where.text, text, strlen(text), true)))
        return complain_false(errno, "cannot write %s", where.text);
    print_line("%s %s", is_there ? "already there:" : "added", where.text);
    return true;
}

static bool promote_member(const char *folder, const json_t *record, const char *to) {
    char *pinned = pinned_reproducer(folder);
    bool added = false;
    if (pinned) {
        char *title = printable(text_at(record, "title"));
        char *text = NULL;
        // The title comes after the first line, and stays one line of comment.
        int first = (int)strcspn(pinned, "\n") + (strchr(pinned, '\n') != NULL);
        require(asprintf(&text, "%.*s# %.*s\n%s", first, pinned, (int)strcspn(title, "\n"), title,
                         pinned + first) > 0);
        added = add_to_corpus(to, strrchr(folder, '/') + 1, text);
        free(text);
        free(title);
    }
    free(pinned);
    return added;
}

static bool promote_one(const char *finding, const char *to) {
    path folder;
    if (!realpath(finding, folder.text))
        return complain_false(errno, "%s", finding);
    if (access(path_of("%s/.", folder.text).text, F_OK) != 0)
        dirname(folder.text);
    json_t *record = finding_load(folder.text);
    if (!record)
        return false;
    json_t *members = finding_members(folder.text, record);
    bool are_added = true;
    const char *member_folder;
    json_t *member;
    json_object_foreach(members, member_folder, member) {
        are_added &= promote_member(member_folder, member, to);
    }
    json_decref(members);
    json_decref(record);
    return are_added;
}

int promote_main(int argc, char **argv) {
    static const struct argp parser = {option_list, parse, "FINDING... --to DIR", .doc = help};
    promote_state promote = {0};
    argp_parse(&parser, argc, argv, 0, NULL, &promote);
    bool are_added = true;
    for (int i = 0; i < promote.finding_count; i++)
        are_added &= promote_one(promote.findings[i], promote.to);
    return are_added ? STATUS_CLEAN : STATUS_TROUBLE;
}
