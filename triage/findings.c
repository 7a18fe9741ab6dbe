#include "triage/findings.h"

#include "oracle/support/printable.h"
#include "oracle/support/status.h"
#include "triage/harm.h"
#include "triage/same_cause.h"
#include "triage/signature.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LOCK_SECONDS = 120,
};

/* A finding with variants keeps the status of its own reproducer here, since `status` is theirs
 * too. */
#define OWN_STATUS "own_status"
#define UNFINISHED ".unfinished"

path finding_path(const char *dir, const char *name, const char *file) {
    return path_of("%s/findings/%s/%s", dir, name, file);
}

static json_t *load_record(const char *folder) {
    return json_load_versioned(path_of("%s/finding.json", folder).text, FINDING_FORMAT);
}

static bool is_finding(const char *folder) {
    return access(path_of("%s/finding.json", folder).text, F_OK) == 0 ||
           access(path_of("%s/repro.case", folder).text, F_OK) == 0;
}

bool finding_is_fixed(const json_t *record) {
    return strcmp(text_at(record, "status"), FINDING_FIXED) == 0;
}

static bool is_new(const json_t *record) {
    return strcmp(text_at(record, "status"), FINDING_NEW) == 0;
}

static const char *own_status(const json_t *record) {
    return text_at(record, json_object_get(record, OWN_STATUS) ? OWN_STATUS : "status");
}

/* The rank of the gravest member that is not fixed, or of the record's own if all are. */
static int rank_of(const json_t *record) {
    int rank = strcmp(own_status(record), FINDING_FIXED) == 0 ? INT_MAX : harm_rank_of(record);
    const char *name;
    json_t *variant;
    json_object_foreach(json_object_get(record, FINDING_VARIANTS), name, variant) {
        if (!finding_is_fixed(variant) && harm_rank_of(variant) < rank)
            rank = harm_rank_of(variant);
    }
    return rank < INT_MAX ? rank : harm_rank_of(record);
}

typedef struct listed {
    int place;
    size_t index;
    const char *name;
} listed;

static int by_place(const void *a, const void *b) {
    const listed *first = a;
    const listed *second = b;
    if (first->place != second->place)
        return first->place - second->place;
    return (first->index > second->index) - (first->index < second->index);
}

/* Releases the object, which may be NULL, and returns one with the same records in order of harm.
 */
static json_t *in_order_of_harm(json_t *records) {
    if (!records)
        return NULL;
    listed *list = required(calloc(json_object_size(records) + 1, sizeof *list));
    size_t count = 0;
    const char *name;
    json_t *record;
    json_object_foreach(records, name, record) {
        int rank = rank_of(record) + (finding_is_fixed(record) ? 2 * HARM_TOTAL : 0);
        list[count] = (listed){2 * rank + !is_new(record), count, name};
        count++;
    }
    qsort(list, count, sizeof *list, by_place);
    json_t *sorted = required(json_object());
    for (size_t i = 0; i < count; i++)
        json_object_set_nocheck(sorted, list[i].name, json_object_get(records, list[i].name));
    free(list);
    json_decref(records);
    return sorted;
}

/* Loads each finding in the folder, and ignores whatever else the user keeps there. */
static json_t *load_folder(const char *folder, json_t *(*load)(const char *folder)) {
    json_t *findings = required(json_object());
    listing list = folder_list(folder);
    for (int i = 0; findings && i < list.count; i++) {
        const char *name = list.entries[i]->d_name;
        path place = path_of("%s/%s", folder, name);
        if (is_finding(place.text) &&
            json_object_set_new_nocheck(findings, name, load(place.text)) != 0) {
            json_decref(findings);
            findings = NULL;
        }
    }
    listing_free(&list);
    return in_order_of_harm(findings);
}

/* The folders say which variants there are, so that a user may remove one, or move it out. */
static bool attach_variants(json_t *record, const char *folder) {
    json_t *variants = load_folder(path_of("%s/" FINDING_VARIANTS, folder).text, load_record);
    json_object_del(record, FINDING_VARIANTS);
    if (json_object_size(variants) > 0)
        json_object_set(record, FINDING_VARIANTS, variants);
    bool is_loaded = variants != NULL;
    json_decref(variants);
    return is_loaded;
}

json_t *finding_load(const char *folder) {
    json_t *record = load_record(folder);
    if (record && attach_variants(record, folder))
        return record;
    json_decref(record);
    return NULL;
}

json_t *findings_load(const char *dir) {
    return load_folder(path_of("%s/findings", dir).text, finding_load);
}

json_t *findings_load_known(const char *where) {
    if (access(path_of("%s/.", where).text, R_OK) != 0) {
        complain(errno, "--known takes a folder of findings: %s", where);
        return NULL;
    }
    if (access(path_of("%s/findings", where).text, F_OK) == 0)
        return findings_load(where);
    if (!is_finding(where))
        return load_folder(where, finding_load);
    json_t *record = finding_load(where);
    return record ? json_pack("{so}", text_at(record, "title"), record) : NULL;
}

static json_t *alone(const json_t *record) {
    json_t *member = required(json_copy((json_t *)record));
    set_printable(member, "status", own_status(record));
    json_object_del(member, OWN_STATUS);
    json_object_del(member, FINDING_VARIANTS);
    return member;
}

json_t *finding_members(const char *name, json_t *record) {
    json_t *members = required(json_object());
    json_object_set_new_nocheck(members, name, alone(record));
    const char *key;
    json_t *variant;
    json_object_foreach(json_object_get(record, FINDING_VARIANTS), key, variant) {
        json_object_set_new_nocheck(members, path_of("%s/" FINDING_VARIANTS "/%s", name, key).text,
                                    alone(variant));
    }
    return in_order_of_harm(members);
}

json_t *members_load(const char *dir) {
    json_t *findings = findings_load(dir);
    json_t *all = findings ? required(json_object()) : NULL;
    const char *name;
    json_t *record;
    json_object_foreach(findings, name, record) {
        json_object_update_new(all, finding_members(name, record));
    }
    json_decref(findings);
    return all;
}

path finding_of_member(const char *name) {
    return path_of("%.*s", (int)strcspn(name, "/"), name);
}

path variant_name(const char *member, const char *name) {
    return path_of("%s/" FINDING_VARIANTS "/%s", finding_of_member(member).text, basename(name));
}

static bool is_open_with(const json_t *member, const char *signature_text) {
    return strcmp(own_status(member), FINDING_FIXED) != 0 &&
           signature_matches(member, signature_text);
}

const char *findings_match(json_t *findings, const char *signature_text) {
    const char *name;
    json_t *record;
    json_object_foreach(findings, name, record) {
        bool has_it = is_open_with(record, signature_text);
        const char *key;
        json_t *variant;
        json_object_foreach(json_object_get(record, FINDING_VARIANTS), key, variant) {
            has_it |= is_open_with(variant, signature_text);
        }
        if (has_it && !finding_is_fixed(record))
            return name;
    }
    return NULL;
}

const char *members_match_cause(json_t *members, const json_t *record) {
    const char *name;
    json_t *member;
    json_object_foreach(members, name, member) {
        if (!finding_is_fixed(member) && have_same_cause(member, record))
            return name;
    }
    return NULL;
}

/* A release that stored no NEEDS_EMPTY sought nothing beside a failure, and its findings still
 * excuse the inputs that they did. */
static bool is_member_known(json_t *known, const json_t *member) {
    const char *beside = text_at(member, FINDING_FOUND_BESIDE);
    const char *origin = beside[0] ? findings_match(known, beside) : NULL;
    return findings_match(known, stored_signature(member).text) ||
           (origin && !json_object_get(json_object_get(known, origin), NEEDS_EMPTY));
}

bool finding_is_known(json_t *known, json_t *record) {
    bool is_own_fixed = !finding_is_fixed(record) && strcmp(own_status(record), FINDING_FIXED) == 0;
    bool is_known = known && (is_own_fixed || is_member_known(known, record));
    const char *name;
    json_t *variant;
    json_object_foreach(json_object_get(record, FINDING_VARIANTS), name, variant) {
        is_known = is_known && (finding_is_fixed(variant) || is_member_known(known, variant));
    }
    return is_known;
}

int findings_lock(const char *dir) {
    path folder = path_of("%s/findings", dir);
    int lock = folder_make(folder.text)
                   ? file_lock(finding_path(dir, ".", ".lock").text, LOCK_SECONDS)
                   : -1;
    if (lock < 0)
        complain(errno, "cannot write in %s", folder.text);
    return lock;
}

static void set_harm(json_t *record, const json_t *member) {
    set_printable(record, "harm", harm_table[harm_of(member)].name);
    json_object_set_new(record, "harm_rank", json_integer(harm_rank_of(member)));
}

/* A finding is new if any member is, and fixed only if all are. */
static void sum_up_members(json_t *record) {
    json_t *members = finding_members("", record);
    const json_t *gravest = json_object_iter_value(json_object_iter(members));
    set_harm(record, gravest);
    json_t *variants = json_object_get(record, FINDING_VARIANTS);
    if (variants) {
        json_t *summaries = required(json_object());
        bool has_new = is_new(record);
        const char *name;
        json_t *variant;
        json_object_foreach(variants, name, variant) {
            char *key = printable(name);
            json_object_set_new(summaries, key,
                                json_pack("{ss ss ss}", "signature", text_at(variant, "signature"),
                                          "title", text_at(variant, "title"), "status",
                                          text_at(variant, "status")));
            free(key);
            has_new |= is_new(variant);
        }
        set_printable(record, OWN_STATUS, text_at(record, "status"));
        set_printable(record, "status", has_new ? FINDING_NEW : text_at(gravest, "status"));
        json_object_set_new(record, FINDING_VARIANTS, summaries);
    }
    json_decref(members);
}

static bool save_record(const char *dir, const char *name, const json_t *member) {
    json_t *record = alone(member);
    bool is_saved = attach_variants(record, finding_path(dir, name, "").text);
    if (is_saved) {
        sum_up_members(record);
        is_saved = json_save(finding_path(dir, name, "finding.json").text, record, JSON_INDENT(2));
    }
    json_decref(record);
    return is_saved;
}

/* For a variant that has changed, saves its finding again. */
static bool update_finding_of(const char *dir, const char *name) {
    path owner = finding_of_member(name);
    if (strcmp(owner.text, name) == 0)
        return true;
    json_t *record = load_record(finding_path(dir, owner.text, "").text);
    bool is_saved = record && save_record(dir, owner.text, record);
    json_decref(record);
    return is_saved;
}

bool finding_update(const char *dir, const char *name, const json_t *record) {
    return save_record(dir, name, record) && update_finding_of(dir, name);
}

bool finding_remove(const char *dir, const char *name) {
    path hidden = finding_path(dir, UNFINISHED, "");
    return (tree_remove(hidden.text) &&
            rename(finding_path(dir, name, "").text, hidden.text) == 0 &&
            tree_remove(hidden.text)) ||
           complain_false(errno, "cannot remove the finding %s", name);
}

static bool save_case(const path *where, const char *text, size_t length) {
    return file_save(where->text, text, length, true) ||
           complain_false(errno, "cannot write %s", where->text);
}

static void sync_folder(const char *where) {
    int descriptor = open(where, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    fsync(descriptor);
    close(descriptor);
}

/* If the unfinished folder `is_filled`, gives it its record and its name. */
static bool finish_folder(const char *dir, path *name, const json_t *record, bool is_filled) {
    path stem = *name;
    for (int n = 2; access(finding_path(dir, name->text, "").text, F_OK) == 0; n++)
        *name = path_of("%s-%d", stem.text, n);
    path folder = finding_path(dir, UNFINISHED, "");
    path target = path_of("%s/findings/%s", dir, name->text);
    path above = path_of("%.*s", (int)(basename(target.text) - target.text), target.text);
    bool added = is_filled && save_record(dir, UNFINISHED, record);
    if (added) {
        sync_folder(folder.text);
        added = (folder_make(above.text) && rename(folder.text, target.text) == 0) ||
                complain_false(errno, "cannot name the finding %s", name->text);
        sync_folder(above.text);
    }
    if (!added)
        tree_remove(folder.text);
    return added && update_finding_of(dir, name->text);
}

bool finding_add(const char *dir, path *name, const json_t *record, const char *reduced,
                 const char *original, size_t original_length) {
    path folder = finding_path(dir, UNFINISHED, "");
    path repro_file = finding_path(dir, UNFINISHED, "repro.case");
    path original_file = finding_path(dir, UNFINISHED, "original.case");
    // An input that could not be reduced comes as a string, which ends at its first NUL.
    bool is_whole = strlen(reduced) < original_length && strcmp(reduced, original) == 0;

    bool is_filled = ((tree_remove(folder.text) && folder_make(folder.text)) ||
                      complain_false(errno, "cannot make %s", folder.text)) &&
                     save_case(&repro_file, is_whole ? original : reduced,
                               is_whole ? original_length : strlen(reduced)) &&
                     save_case(&original_file, original, original_length);
    return finish_folder(dir, name, record, is_filled);
}

bool finding_copy(const char *dir, path *name, const json_t *record, const char *folder) {
    path copy = finding_path(dir, UNFINISHED, "");
    bool is_filled = (tree_remove(copy.text) && copy_new_files(copy.text, folder) >= 0) ||
                     complain_false(errno, "cannot copy %s", folder);
    return finish_folder(dir, name, record, is_filled);
}
