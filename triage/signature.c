#include "triage/signature.h"

#include "oracle/case/edit.h"
#include "oracle/case/read.h"
#include "oracle/check/gist.h"
#include "oracle/check/record.h"
#include "oracle/support/files.h"
#include "triage/harm.h"
#include "triage/options.h"
#include "triage/traits.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

enum {
    SHOWN_MESSAGE_BYTES = 128,
};

typedef struct parts {
    const char *backend_name;
    char subject[160]; /* ops, or frames */
    const char *kind, *phrase;
    char needs[128], needs_in_words[200];
    const char *exception;          /* the runtime's message, or NULL */
    const char *whole_exception;    /* The same for the title, if the verdict cut it short. */
    const char *thresholds;         /* in words, or NULL */
    char template_name[NAME_BYTES]; /* It stands for the subject in the title and the name. */
} parts;

#define RAISES ": raises "

static void add_exception(signature *s, const char *message) {
    size_t used = strlen(s->text);
    snprintf(s->text + used, sizeof s->text - used, RAISES "%s", gist_of(message).text);
}

static void add_phrase(parts *p, const char *phrase) {
    size_t used = strlen(p->needs_in_words);
    snprintf(p->needs_in_words + used, sizeof p->needs_in_words - used, "%s%s",
             used > 0 ? ", " : "; needs ", phrase);
}

static void add_need(parts *p, const char *name, const char *phrase) {
    append_name(p->needs, sizeof p->needs, name);
    add_phrase(p, phrase);
}

static void make_name(char *name, size_t size, const char *text) {
    size_t used = 0;
    for (; *text && used + 1 < size; text++) {
        if (isalnum((unsigned char)*text) || *text == '_')
            name[used++] = (char)tolower((unsigned char)*text);
        else if (used > 0 && name[used - 1] != '-')
            name[used++] = '-';
    }
    name[used - (used > 0 && name[used - 1] == '-')] = '\0';
}

/* A backend's options, after its colon, are no part of the cause. */
static size_t family_length(const char *backend_name) {
    return strcspn(backend_name, ":");
}

bool signature_blames(const char *text, const char *backend_name) {
    size_t family = family_length(backend_name);
    return strncmp(text, backend_name, family) == 0 && text[family] == ':';
}

/* What follows the way of failing in a title. */
static path conditions_of(const parts *p) {
    return path_of("%s%s%s", p->thresholds ? "; " : "", p->thresholds ? p->thresholds : "",
                   p->needs_in_words);
}

/* A runtime's message tends to begin with what all its messages have, and to end with the cause. So
 * a long one keeps its exception's type and its end. */
static path shortened_exception(const char *message) {
    size_t length = strcspn(message, "\n");
    if (length <= SHOWN_MESSAGE_BYTES)
        return path_of("raises %.*s", (int)length, message);
    const char *end = message + length - SHOWN_MESSAGE_BYTES * 3 / 4;
    const char *space = memchr(end, ' ', SHOWN_MESSAGE_BYTES / 4);
    end = space ? space + 1 : end;
    size_t type = strcspn(message, ": \n");
    return path_of("raises %.*s: ... %.*s", type < NAME_BYTES ? (int)type : NAME_BYTES, message,
                   (int)strcspn(end, "\n"), end);
}

static signature assemble(const parts *p) {
    signature s = {0};
    snprintf(s.kind, sizeof s.kind, "%s", p->kind);
    int family = (int)family_length(p->backend_name);
    int start = snprintf(s.text, sizeof s.text, "%.*s: ", family, p->backend_name);
    snprintf(s.text + start, sizeof s.text - (size_t)start, "%s: %s%s%s", p->subject, p->kind,
             p->needs[0] ? ": " : "", p->needs);
    if (p->exception)
        add_exception(&s, p->exception);
    const char *subject = p->template_name[0] ? p->template_name : p->subject;
    snprintf(s.title, sizeof s.title, "%s: %.180s%.450s", subject,
             p->exception ? shortened_exception(p->whole_exception).text : p->phrase,
             conditions_of(p).text);
    make_name(s.name, sizeof s.name,
              path_of("%s%s", subject, s.text + start + strlen(p->subject)).text);
    return s;
}

/* A template goes by its file's name. One that a plugin holds goes by the plugin's. */
static void name_template(parts *p, const work_order *order) {
    const char *name = order->template_path ? basename(order->template_path) : order->info->name;
    const char *extension = order->template_path ? strrchr(name, '.') : NULL;
    size_t length =
        extension && extension > name ? (size_t)(extension - name) : family_length(name);
    if (has_template(order->terms))
        snprintf(p->template_name, sizeof p->template_name, "%.*s", (int)length, name);
}

static void describe_case(parts *p, const test_case *c, unsigned untelling) {
    for (ls_op op = 0; (int)op < LS_OP_TOTAL; op++) {
        bool is_used = false;
        for (size_t id = 0; id < c->node_count; id++)
            is_used |= c->nodes[id].op == op && !ls_op_is_source(op);
        if (is_used)
            append_name(p->subject, sizeof p->subject, ls_ops[op].name);
    }
    unsigned traits = traits_of(c);
    unsigned telling = traits & ~untelling & ~(p->thresholds ? TRAITS_OF_SIZE : 0);
    for (trait t = 0; t < TRAIT_TOTAL; t++) {
        if (telling >> t & 1)
            add_need(p, trait_name(t), trait_phrase(t, c).text);
        else if (traits >> t & 1)
            append_name(p->needs, sizeof p->needs, trait_name(t));
    }
    op_options options = options_of(c);
    for (const op_option *each = options.items; each < options.items + options.count; each++) {
        if (untelling)
            append_name(p->needs, sizeof p->needs, each->name);
        else
            add_need(p, each->name, each->phrase);
    }
}

static int count_op_nodes(const test_case *c) {
    int count = 0;
    for (const case_node *node = c->nodes; node < c->nodes + c->node_count; node++)
        count += !ls_op_is_source(node->op) && node->op != LS_OP_GRADIENT;
    return count;
}

static void describe_kind(parts *p, const witness *w) {
    const verdict *v = &w->seen.verdict;
    if (v->outcome == OUTCOME_DIVERGENCE && ops_any(v->excuse.ops[LIBERTY_ALGEBRA]) &&
        w->order.info->is_foreign) {
        p->kind = "rewrite";
        p->phrase = "rewritten by real-number algebra";
    } else if (v->outcome == OUTCOME_DIVERGENCE)
        p->kind = mismatch_table[v->mismatch].name;
    else if (v->outcome == OUTCOME_CRASH) {
        p->kind = w->cause.kind;
        p->phrase = w->cause.phrase;
    } else
        p->phrase = p->kind;
}

/* A pinned case cannot shrink, so its data does not show what is needed. */
static const char *needed_special_value(const witness *w, const test_case *c) {
    bool can_tell =
        c && w->seen.verdict.outcome != OUTCOME_FAILED_EXPECT && case_refusal(c).kind == LS_OK;
    return can_tell ? special_values_in(c, !has_template(w->order.terms)) : NULL;
}

signature signature_with_sizes(const witness *w, const char *reduced, const char *thresholds) {
    const verdict *v = &w->seen.verdict;
    kind_text phrase = verdict_kind(v);
    parts p = {v->is_of_rival ? v->by.backend : w->order.info->name,
               .kind = outcome_table[v->outcome].name,
               .phrase = phrase.text,
               .exception = exception_of(v),
               .whole_exception = w->exception,
               .thresholds = thresholds[0] ? thresholds : NULL};
    describe_kind(&p, w);
    name_template(&p, &w->order);
    for (int i = 0; v->outcome == OUTCOME_CRASH && i < CRASH_FRAMES && w->cause.frames[i][0]; i++)
        append_name(p.subject, sizeof p.subject, w->cause.frames[i]);
    bool has_frames = p.subject[0];

    case_error error;
    test_case *c = has_frames && !w->is_reducible
                       ? NULL
                       : case_read_with_files(reduced, strlen(reduced), &error);
    bool is_pin = v->outcome == OUTCOME_FAILED_EXPECT;
    bool needs_empty = c && !is_pin && traits_of(c) >> TRAIT_EMPTY & 1;
    const char *special = needed_special_value(w, c);
    if (special && !is_kind_of_special_values(p.kind))
        add_phrase(&p, special);
    if (needs_empty && has_frames)
        add_phrase(&p, trait_phrase(TRAIT_EMPTY, c).text);
    // A template fixes its graph, and a pinned case cannot shrink, so neither shows what is needed.
    unsigned untelling = has_template(w->order.terms) ? TRAITS_OF_A_GRAPH : 0U;
    parts unnamed = {0};
    parts *graph = has_frames ? &unnamed : &p;
    if (c)
        describe_case(graph, c, is_pin ? ~0U : untelling);
    ls_op last_op = c ? c->nodes[c->node_count - 1].op : LS_OP_INPUT;
    int op_nodes = c ? count_op_nodes(c) : 0;
    // A pinned value has no cause in common with any other case's.
    if (c && is_pin && v->mismatch != MISMATCH_NONE) {
        char digest[16];
        snprintf(digest, sizeof digest, "pin-%08x",
                 (unsigned)XXH3_64bits(reduced, strlen(reduced)));
        append_name(p.needs, sizeof p.needs, digest);
    }
    case_free(c);
    if (v->by.direct && v->outcome == OUTCOME_DIVERGENCE)
        add_need(&p, "direct-call", "a direct call");
    if (!p.subject[0])
        append_name(p.subject, sizeof p.subject, "case");
    signature s = assemble(&p);
    s.needs_empty = needs_empty;
    s.needs_special_values = special || is_kind_of_special_values(p.kind);
    if (has_frames)
        snprintf(s.title, sizeof s.title, "%s%scrash: %s in %s%.450s", p.template_name,
                 p.template_name[0] ? ": " : "", w->cause.phrase, w->cause.frames[0],
                 conditions_of(&p).text);
    memcpy(s.ops, graph->subject, sizeof s.ops);
    memcpy(s.needs, graph->needs, sizeof s.needs);
    s.last_op = last_op;
    s.op_nodes = op_nodes;
    return s;
}

signature signature_of(const witness *w, const char *reduced) {
    return signature_with_sizes(w, reduced, "");
}

signature signature_of_symptom(const char *backend_name, const char *symptom) {
    parts p = {backend_name, .kind = "unreproduced", .phrase = "seen by an engine, but not since"};
    append_name(p.subject, sizeof p.subject, symptom);
    return assemble(&p);
}

signature stored_signature(const json_t *record) {
    signature s = {0};
    snprintf(s.text, sizeof s.text, "%s", text_at(record, "signature"));
    const char *exception = exception_in(text_at(record, "report"));
    if (exception && !strstr(s.text, RAISES) &&
        strcmp(text_at(record, "kind"), mismatch_table[MISMATCH_REFUSAL].name) == 0)
        add_exception(&s, exception);
    return s;
}

/* The releases that stored no NEEDS_EMPTY took a number beside an infinity for a rounding. */
static bool was_taken_for_rounding(const char *stored, const char *text, mismatch kind) {
    path name = path_of(": %s", mismatch_table[kind].name);
    const char *at = strstr(text, name.text);
    return at &&
           strcmp(stored, path_of("%.*s: %s%s", (int)(at - text), text,
                                  mismatch_table[MISMATCH_ROUNDING].name, at + strlen(name.text))
                              .text) == 0;
}

bool signature_matches(const json_t *record, const char *text) {
    signature stored = stored_signature(record);
    return strcmp(stored.text, text) == 0 ||
           (!json_object_get(record, NEEDS_EMPTY) &&
            (was_taken_for_rounding(stored.text, text, MISMATCH_SATURATED) ||
             was_taken_for_rounding(stored.text, text, MISMATCH_OVERFLOWED)));
}
