#include "fuzz/cluster/merge.h"

#include "fuzz/campaign/folder.h"
#include "fuzz/campaign/plan.h"
#include "fuzz/shared/sampler.h"
#include "oracle/case/find.h"
#include "oracle/support/printable.h"
#include "triage/findings.h"
#include "triage/list.h"
#include "triage/merge.h"
#include "triage/report/omissions.h"
#include "triage/report/report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LOCK_SECONDS = 600,
};

/*
 * Loads campaign.json. A folder that has none, such as one from `oracle triage`, gives an empty
 * object.
 */
static json_t *load_journal(const char *dir) {
    path where = path_of("%s/campaign.json", dir);
    return access(where.text, F_OK) == 0 ? json_load_versioned(where.text, CAMPAIGN_FORMAT)
                                         : json_object();
}

static int count_untriaged(const char *dir) {
    return count_samples(path_of("%s/.lockstep/inbox", dir).text);
}

/* Keeps the greater of the two counts in each cell, so that merging again changes nothing. */
static void merge_table(json_t *journal, json_t *other, const char *key) {
    const char *op;
    const char *column;
    json_t *row;
    json_t *count;
    json_object_foreach(json_object_get(other, key), op, row) {
        json_t *own = object_at(object_at(journal, key), op);
        json_object_foreach(row, column, count) {
            if (json_number_value(count) >= number_at(own, column))
                json_object_set(own, column, count);
        }
    }
}

static bool merge_journal(json_t *journal, const char *from) {
    static const char *const keys[] = {"backend", "cases", "seconds",  "finished",
                                       "trouble", "gaps",  "excluded", "failures"};
    json_t *other = load_journal(from);
    if (!other)
        return false;
    json_t *merged = object_at(journal, "merged");
    json_object_update_missing(merged, object_at(other, "merged"));
    if (json_object_get(other, "cases")) {
        json_t *entry = json_pack("{si}", "untriaged", count_untriaged(from));
        for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
            if (json_object_get(other, keys[i]))
                json_object_set(entry, keys[i], json_object_get(other, keys[i]));
        char *name = printable(from);
        json_object_set_new(merged, name, entry);
        free(name);
    }
    if (json_object_get(other, "reach_columns"))
        json_object_set(journal, "reach_columns", json_object_get(other, "reach_columns"));
    merge_table(journal, other, "reach");
    merge_table(journal, other, "judged");
    merge_table(journal, other, "backend_features");
    json_decref(other);
    return true;
}

static bool merge_corpus(const campaign_folder *folder, const char *from) {
    const campaign_folder source = {path_of("%s", from)};
    for (size_t i = 0; fuzz_targets[i]; i++) {
        path corpus = corpus_path(&source, fuzz_targets[i]);
        if (is_folder(corpus.text) &&
            copy_new_files(corpus_path(folder, fuzz_targets[i]).text, corpus.text) < 0)
            return complain_false(errno, "cannot copy %s", corpus.text);
    }
    return true;
}

static bool merge_all(const campaign_folder *folder, const char *const *sources, size_t count) {
    const char *dir = folder->dir.text;
    json_t *journal = load_journal(dir);
    bool is_done =
        journal && json_object_set_new(journal, "format", json_integer(CAMPAIGN_FORMAT)) == 0;
    for (size_t i = 0; is_done && i < count; i++) {
        path from;
        is_done = realpath(sources[i], from.text) || complain_false(errno, "%s", sources[i]);
        if (is_done && strcmp(from.text, dir) != 0)
            is_done = findings_merge(dir, from.text) && merge_corpus(folder, from.text) &&
                      merge_journal(journal, from.text);
    }
    // This folder's own figures may have come back through another folder, and must not count
    // twice.
    char *own_name = printable(dir);
    json_object_del(json_object_get(journal, "merged"), own_name);
    free(own_name);
    is_done = is_done &&
              json_save(path_of("%s/campaign.json", dir).text, journal, JSON_INDENT(1)) &&
              report_write(dir);
    json_decref(journal);
    return is_done;
}

/* Merges wait for each other, but not for a campaign. */
bool campaigns_merge(const char *dir, const char *const *sources, size_t count) {
    path hidden = path_of("%s/.lockstep", dir);
    int lock = folder_make(hidden.text)
                   ? file_lock(path_of("%s/merge", hidden.text).text, LOCK_SECONDS)
                   : -1;
    if (lock < 0)
        return complain_false(errno, "cannot write in %s", dir);
    campaign_folder folder;
    bool is_done = folder_open(&folder, dir) && merge_all(&folder, sources, count);
    folder_close(&folder);
    close(lock);
    return is_done;
}

static size_t list_findings(const char *dir, json_t *findings, json_t *known) {
    size_t open = 0;
    const char *name;
    json_t *record;
    json_object_foreach(findings, name, record) {
        open += !finding_is_fixed(record) && !finding_is_known(known, record);
    }
    char *lines = findings_in_lines(dir, findings, known);
    if (lines[0])
        print_line("%s", lines);
    free(lines);
    return open;
}

/* Says how a campaign went. Returns whether it ran to its end and left no gap. */
static bool list_campaign(const char *name, const json_t *entry) {
    bool is_finished = json_is_true(json_object_get(entry, "finished"));
    const json_t *gaps = json_object_get(entry, "gaps");
    print_line(
        "%s: %.0f cases%s%s", name, number_at(entry, "cases"), is_finished ? "" : ", unfinished",
        json_is_true(json_object_get(entry, "trouble")) ? ", in trouble; see its campaign.log"
                                                        : "");
    words_of_record left_out = describe_exclusions(entry);
    if (left_out.text[0])
        print_line("  %s", left_out.text);
    for (size_t i = 0; is_finished && json_is_string(json_array_get(gaps, i)); i++)
        print_line("  %s", json_string_value(json_array_get(gaps, i)));
    return is_finished && json_array_size(gaps) == 0;
}

int pronounce_merged(const char *dir, json_t *known, bool lacks_a_part) {
    json_t *journal = load_journal(dir);
    json_t *findings = findings_load(dir);
    bool in_trouble = !journal || !findings || json_is_true(json_object_get(journal, "trouble"));
    bool is_complete = !lacks_a_part;
    if (json_object_get(journal, "cases"))
        is_complete &= list_campaign(dir, journal);
    double cases = number_at(journal, "cases");
    double untriaged = count_untriaged(dir);
    const char *name;
    json_t *entry;
    json_object_foreach(json_object_get(journal, "merged"), name, entry) {
        is_complete &= list_campaign(name, entry);
        in_trouble |= json_is_true(json_object_get(entry, "trouble"));
        cases += number_at(entry, "cases");
        untriaged += number_at(entry, "untriaged");
    }
    size_t open = list_findings(dir, findings, known);
    if (untriaged > 0)
        print_line("%.0f failing inputs are not triaged yet; the campaigns start with them when "
                   "they next run",
                   untriaged);
    int status = is_complete && cases > 0 && untriaged == 0 ? STATUS_CLEAN : STATUS_TROUBLE;
    if (open > 0 || (untriaged > 0 && json_object_size(known) == 0))
        status = STATUS_FINDING;
    status = in_trouble ? STATUS_TROUBLE : status;
    print_line("%s: %.0f cases, %zu %sfinding%s; see %s/report.html",
               (const char *[]){"clean", "FAILED", in_trouble ? "TROUBLE" : "INCOMPLETE"}[status],
               cases, open, known ? "new " : "", open == 1 ? "" : "s", dir);
    json_decref(findings);
    json_decref(journal);
    return status;
}
