#include "triage/merge.h"

#include "oracle/support/printable.h"
#include "oracle/support/status.h"
#include "triage/findings.h"
#include "triage/signature.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LEDGER "merged_hits"

/* When the finding was last seen or checked. These times sort as text. */
static const char *last_news(const json_t *record) {
    const char *seen = text_at(record, "last_seen");
    const char *checked = text_at(record, "last_checked");
    return strcmp(seen, checked) > 0 ? seen : checked;
}

static void take_key(json_t *into, const json_t *from, const char *key) {
    if (json_object_get(from, key))
        json_object_set(into, key, json_object_get(from, key));
}

static void count_hits(json_t *into, const char *source, double hits) {
    json_t *ledger = object_at(into, LEDGER);
    double before = number_at(ledger, source);
    double after = fmax(hits, before);
    json_object_set_new(into, "hits",
                        json_integer((json_int_t)(number_at(into, "hits") + after - before)));
    json_object_set_new(ledger, source, json_integer((json_int_t)after));
}

/*
 * Adds the hits of `from`. Each hit counts once, under the folder that first had it, however many
 * merges bring it. Hits under `home` are the finding's own, and are skipped.
 */
static void absorb_hits(json_t *into, const json_t *from, const char *source, const char *home) {
    double own = number_at(from, "hits");
    const char *origin;
    json_t *hits;
    json_object_foreach(json_object_get(from, LEDGER), origin, hits) {
        own -= json_number_value(hits);
        if (strcmp(origin, home) != 0)
            count_hits(into, origin, json_number_value(hits));
    }
    count_hits(into, source, own);
}

/* The more recent status of a finding wins. In a tie, failing wins over fixed. */
static void absorb_news(json_t *into, const json_t *from) {
    int lead = strcmp(last_news(from), last_news(into));
    if (lead > 0 || (lead == 0 && finding_is_fixed(into))) {
        take_key(into, from, "status");
        take_key(into, from, "last_checked");
        take_key(into, from, "last_checked_on");
    }
    if (strcmp(text_at(from, "last_seen"), text_at(into, "last_seen")) > 0)
        take_key(into, from, "last_seen");
    if (strcmp(text_at(from, "first_seen"), text_at(into, "first_seen")) < 0)
        take_key(into, from, "first_seen");
}

static const char *name_for(json_t *findings, const char *signature_text) {
    const char *name = findings_match(findings, signature_text);
    json_t *record;
    if (name)
        return name;
    json_object_foreach(findings, name, record) {
        if (signature_matches(record, signature_text))
            return name;
    }
    return NULL;
}

/* A member that `own` lacks joins the finding that `*kin` belongs to. If that is empty, the member
 * becomes a finding, and the kin of those that follow. */
static bool merge_member(const char *dir, json_t *own, const char *from, const char *name,
                         json_t *record, path *kin) {
    path folder = finding_path(from, name, "");
    char *source = printable(folder.text);
    const char *match = name_for(own, stored_signature(record).text);
    json_t *old = json_object_get(own, match);
    json_t *merged = required(json_deep_copy(old ? old : record));
    if (!old) {
        json_object_del(merged, LEDGER);
        json_object_del(merged, "hits");
    }
    if (!json_object_get(record, FINDING_FOUND_BESIDE))
        json_object_del(merged, FINDING_FOUND_BESIDE);
    path target = path_of("%s", match ? match : basename(name));
    if (!match && kin->text[0])
        target = variant_name(kin->text, name);
    char *home = printable(match ? finding_path(dir, match, "").text : "");
    absorb_news(merged, record);
    absorb_hits(merged, record, source, home);
    free(home);
    bool is_done = old ? json_equal(old, merged) || finding_update(dir, target.text, merged)
                       : finding_copy(dir, &target, merged, folder.text);
    json_object_set_new_nocheck(own, target.text, merged);
    if (!kin->text[0])
        *kin = target;
    free(source);
    return is_done;
}

/* The name of one of `own` that has the signature of any of the members, or else its cause. */
static path find_kin(json_t *own, json_t *members) {
    const char *by_signature = NULL;
    const char *by_cause = NULL;
    const char *name;
    json_t *member;
    json_object_foreach(members, name, member) {
        by_signature = by_signature ? by_signature : name_for(own, stored_signature(member).text);
        by_cause = by_cause ? by_cause : members_match_cause(own, member);
    }
    const char *kin = by_signature ? by_signature : by_cause;
    return path_of("%s", kin ? kin : "");
}

/* The finding's own reproducer goes first, so that a copy keeps its name. */
static bool merge_finding(const char *dir, json_t *own, const char *from, const char *name,
                          json_t *record) {
    json_t *members = finding_members(name, record);
    path kin = find_kin(own, members);
    bool is_done = merge_member(dir, own, from, name, json_object_get(members, name), &kin);
    json_object_del(members, name);
    const char *key;
    json_t *variant;
    json_object_foreach(members, key, variant) {
        is_done = is_done && merge_member(dir, own, from, key, variant, &kin);
    }
    json_decref(members);
    return is_done;
}

bool findings_merge(const char *dir, const char *from) {
    json_t *others = findings_load(from);
    int lock = others ? findings_lock(dir) : -1;
    json_t *own = lock >= 0 ? members_load(dir) : NULL;
    bool is_done = own != NULL;
    const char *name;
    json_t *record;
    json_object_foreach(others, name, record) {
        is_done = is_done && merge_finding(dir, own, from, name, record);
    }
    json_decref(own);
    json_decref(others);
    close(lock);
    return is_done;
}
