#include "triage/signature.h"

#include "oracle/case/read.h"
#include "oracle/check/gist.h"
#include "oracle/check/record.h"
#include "triage/options.h"
#include "triage/traits.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

typedef struct parts {
    const char *backend_name;
    char subject[160]; /* ops, or frames */
    const char *kind, *phrase;
    char needs[128], needs_in_words[200];
    const char *exception; /* the runtime's message, or NULL */
} parts;

#define RAISES ": raises "

static void add_exception(signature *s, const char *message) {
    size_t used = strlen(s->text);
    snprintf(s->text + used, sizeof s->text - used, RAISES "%s", gist_of(message).text);
}

static void add_need(parts *p, const char *name, const char *phrase) {
    append_name(p->needs, sizeof p->needs, name);
    size_t used = strlen(p->needs_in_words);
    snprintf(p->needs_in_words + used, sizeof p->needs_in_words - used, "%s%s",
             used > 0 ? ", " : "; needs ", phrase);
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

static signature assemble(const parts *p) {
    signature s;
    snprintf(s.kind, sizeof s.kind, "%s", p->kind);
    int family = (int)family_length(p->backend_name);
    int start = snprintf(s.text, sizeof s.text, "%.*s: ", family, p->backend_name);
    snprintf(s.text + start, sizeof s.text - (size_t)start, "%s: %s%s%s", p->subject, p->kind,
             p->needs[0] ? ": " : "", p->needs);
    snprintf(s.title, sizeof s.title, "%s: %s%s", p->subject, p->phrase, p->needs_in_words);
    if (p->exception) {
        add_exception(&s, p->exception);
        snprintf(s.title, sizeof s.title, "%s: raises %.160s%s", p->subject, p->exception,
                 p->needs_in_words);
    }
    make_name(s.name, sizeof s.name, s.text + start);
    return s;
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
    unsigned telling = traits & ~untelling;
    for (trait t = 0; t < TRAIT_TOTAL; t++) {
        if (telling >> t & 1)
            add_need(p, trait_name(t), trait_phrase(t));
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

signature signature_of(const witness *w, const char *reduced) {
    const verdict *v = &w->seen.verdict;
    kind_text phrase = verdict_kind(v);
    parts p = {v->is_of_rival ? v->by.backend : w->order.info->name,
               .kind = outcome_table[v->outcome].name, .phrase = phrase.text,
               .exception = exception_of(v)};
    if (v->outcome == OUTCOME_DIVERGENCE && ops_any(v->excuse.ops[LIBERTY_ALGEBRA]) &&
        w->order.info->is_foreign) {
        p.kind = "rewrite";
        p.phrase = "rewritten by real-number algebra";
    } else if (v->outcome == OUTCOME_DIVERGENCE)
        p.kind = mismatch_table[v->mismatch].name;
    else if (v->outcome == OUTCOME_CRASH) {
        p.kind = w->cause.kind;
        p.phrase = w->cause.phrase;
    } else
        p.phrase = p.kind;
    for (int i = 0; v->outcome == OUTCOME_CRASH && i < CRASH_FRAMES && w->cause.frames[i][0]; i++)
        append_name(p.subject, sizeof p.subject, w->cause.frames[i]);

    case_error error;
    test_case *c = p.subject[0] ? NULL : case_read_with_files(reduced, strlen(reduced), &error);
    // A template fixes its graph, and a pinned case cannot shrink, so neither shows what is needed.
    unsigned untelling = has_template(w->order.terms) ? TRAITS_OF_A_GRAPH : 0U;
    if (c)
        describe_case(&p, c, v->outcome == OUTCOME_FAILED_EXPECT ? ~0U : untelling);
    // A pinned value has no cause in common with any other case's.
    if (c && v->outcome == OUTCOME_FAILED_EXPECT && v->mismatch != MISMATCH_NONE) {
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
    if (v->outcome == OUTCOME_CRASH && w->cause.frames[0][0])
        snprintf(s.title, sizeof s.title, "crash: %s in %s", w->cause.phrase, w->cause.frames[0]);
    return s;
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
