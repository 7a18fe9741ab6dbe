#include "triage/findings.h"

#include "oracle/support/status.h"
#include "triage/signature.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LOCK_SECONDS = 120,
};

path finding_path(const char *dir, const char *name, const char *file) {
    return path_of("%s/findings/%s/%s", dir, name, file);
}

json_t *finding_load(const char *folder) {
    return json_load_versioned(path_of("%s/finding.json", folder).text, FINDING_FORMAT);
}

static bool is_finding(const char *folder) {
    return access(path_of("%s/finding.json", folder).text, F_OK) == 0 ||
           access(path_of("%s/repro.case", folder).text, F_OK) == 0;
}

/* Loads each finding in the folder, and ignores whatever else the user keeps there. */
static json_t *load_folder(const char *folder) {
    json_t *findings = required(json_object());
    listing list = folder_list(folder);
    for (int i = 0; findings && i < list.count; i++) {
        const char *name = list.entries[i]->d_name;
        path place = path_of("%s/%s", folder, name);
        if (is_finding(place.text) &&
            json_object_set_new_nocheck(findings, name, finding_load(place.text)) != 0) {
            json_decref(findings);
            findings = NULL;
        }
    }
    listing_free(&list);
    return findings;
}

json_t *findings_load(const char *dir) {
    return load_folder(path_of("%s/findings", dir).text);
}

json_t *findings_load_known(const char *where) {
    if (access(path_of("%s/.", where).text, R_OK) != 0) {
        complain(errno, "--known takes a folder of findings: %s", where);
        return NULL;
    }
    if (access(path_of("%s/findings", where).text, F_OK) == 0)
        return findings_load(where);
    if (!is_finding(where))
        return load_folder(where);
    json_t *record = finding_load(where);
    return record ? json_pack("{so}", text_at(record, "title"), record) : NULL;
}

const char *findings_match(json_t *findings, const char *signature_text) {
    const char *name;
    json_t *record;
    json_object_foreach(findings, name, record) {
        if (strcmp(stored_signature(record).text, signature_text) == 0 &&
            strcmp(text_at(record, "status"), FINDING_FIXED) != 0)
            return name;
    }
    return NULL;
}

bool finding_is_known(json_t *known, const json_t *record) {
    return findings_match(known, stored_signature(record).text) != NULL;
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

bool finding_update(const char *dir, const char *name, const json_t *record) {
    return json_save(finding_path(dir, name, "finding.json").text, record, JSON_INDENT(2));
}

bool finding_remove(const char *dir, const char *name) {
    path hidden = finding_path(dir, ".unfinished", "");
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

bool finding_add(const char *dir, path *name, const json_t *record, const char *reduced,
                 const char *original, size_t original_length) {
    static const char unfinished[] = ".unfinished";
    path stem = *name;
    for (int n = 2; access(finding_path(dir, name->text, "").text, F_OK) == 0; n++)
        *name = path_of("%s-%d", stem.text, n);
    path folder = finding_path(dir, unfinished, "");
    path repro_file = finding_path(dir, unfinished, "repro.case");
    path original_file = finding_path(dir, unfinished, "original.case");
    // An input that could not be reduced comes as a string, which ends at its first NUL.
    bool is_whole = strlen(reduced) < original_length && strcmp(reduced, original) == 0;

    bool added = ((tree_remove(folder.text) && folder_make(folder.text)) ||
                  complain_false(errno, "cannot make %s", folder.text)) &&
                 save_case(&repro_file, is_whole ? original : reduced,
                           is_whole ? original_length : strlen(reduced)) &&
                 save_case(&original_file, original, original_length) &&
                 finding_update(dir, unfinished, record);
    if (added) {
        sync_folder(folder.text);
        added = rename(folder.text, finding_path(dir, name->text, "").text) == 0 ||
                complain_false(errno, "cannot name the finding %s", name->text);
        sync_folder(finding_path(dir, ".", "").text);
    }
    if (!added)
        tree_remove(folder.text);
    return added;
}
