#include "cli/source.h"

#include "cli/result.h"
#include "oracle/case/file.h"
#include "oracle/case/parser.h"
#include "oracle/case/read.h"
#include "oracle/case/write.h"
#include "oracle/formats/data_files.h"
#include "oracle/formats/decode.h"
#include "oracle/formats/onnx/data_set.h"
#include "oracle/formats/onnx/origin/inputs.h"
#include "oracle/formats/onnx/outline.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool is_model(const char *where) {
    return has_extension(where, ".onnx") && !is_folder(where);
}

path model_file_of(const char *where) {
    return path_of(is_data_set(where) ? "%s/../model.onnx" : "%s", where);
}

bool names_a_model(const char *where) {
    return is_model(model_file_of(where).text);
}

/* A case that names files starts with `lockstep 3`. Others are left to the worker, unread. */
static bool may_name_files(const char *text, size_t length) {
    case_error ignored;
    parser p = parser_start(text, length, NULL, &ignored);
    return parse_version(&p, "lockstep", CASE_FORMAT) && p.format >= 3;
}

/* Sets `s->c` only if the text must be rewritten. */
static bool load_case(source *s, const bindings *given, case_error *error) {
    s->text = case_file_load(s->path, &s->length, error);
    bool has_files = s->text && may_name_files(s->text, s->length);
    if (!s->text || (!has_files && !binds_any_input(given)))
        return s->text;
    s->c = has_files ? case_read_with_files(s->text, s->length, error)
                     : case_decode(s->text, s->length, error);
    s->written = s->text;
    s->written_length = s->length;
    s->text = NULL;
    return s->c && files_resolve(s->c, s->path, error) &&
           (!binds_any_input(given) || bind_inputs(s->c, given, error));
}

static void rewrite_text(source *s) {
    s->is_rewritten = true;
    s->has_files = case_names_files(s->c);
    s->text = required(case_write(s->c, style_for(s->c, READABLE_WORDS), &s->length));
}

void source_from_import(source *s, const char *where, traced_import *made,
                        const onnx_surroundings *around) {
    *s = (source){where, .c = made->c, .origin = made->origin};
    made->c = NULL;
    made->origin = NULL;
    rewrite_text(s);
    s->encoded.text = s->text;
    if (settle_inputs(s->origin, around))
        s->encoded.bytes = origin_encode(s->origin, &s->encoded.length);
}

static bool load_model(source *s, const bindings *given, case_error *error) {
    path file = model_file_of(s->path);
    onnx_surroundings around = {file.text, is_data_set(s->path) ? s->path : NULL, *given};
    size_t length;
    char *outline = onnx_load_outline(file.text, &length, error);
    traced_import made = {0};
    bool is_imported = outline && traced_import_run(&made, outline, length, &around, error);
    if (is_imported) {
        made.origin->is_file = true;
        source_from_import(s, s->path, &made, &around);
    }
    traced_import_close(&made);
    free(outline);
    return is_imported;
}

static bool load(source *s, const bindings *given, case_error *error) {
    if (has_extension(s->path, ".npy"))
        return case_fail(error, CASE_SYNTAX,
                         "an array is no case; give it to one with --input NAME=FILE");
    if (names_a_model(s->path))
        return load_model(s, given, error);
    if (!load_case(s, given, error))
        return false;
    if (s->c)
        rewrite_text(s);
    return true;
}

bool source_open(source *s, const char *where, const bindings *given, verdict *v) {
    *s = (source){where};
    case_error error;
    if (load(s, given, &error))
        return true;
    verdict_from_case_error(v, &error);
    return false;
}

bool choose_data_set(const char *where, path *chosen, verdict *v) {
    *chosen = path_of("%s", where);
    size_t sets = count_data_sets(where, chosen);
    return sets <= 1 ||
           verdict_fail(v, OUTCOME_UNREADABLE, "it has %zu data sets; name one, such as %s", sets,
                        chosen->text);
}

bool source_open_case(source *s, const char *where, const bindings *given) {
    path chosen;
    *s = (source){where};
    case_result result = {.path = where};
    case_error error;
    if (choose_data_set(where, &chosen, &result.ruling.verdict) &&
        source_open(s, chosen.text, given, &result.ruling.verdict)) {
        s->path = where;
        if (s->c || (s->c = case_decode(s->text, s->length, &error)))
            return dims_were_used(given);
        verdict_from_case_error(&result.ruling.verdict, &error);
    }
    result_print(&result, stderr);
    return false;
}

void source_close(source *s) {
    case_free(s->c);
    free(s->text);
    free(s->written);
    origin_free(s->origin);
    free(s->encoded.bytes);
}

static bool is_same_file(const char *first, const char *second) {
    struct stat a;
    struct stat b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

bool source_spares_data(const source *s, const char *output) {
    bool is_read = is_model(s->path) && is_same_file(s->path, output);
    for (const mapping *file = s->c->mappings; file; file = file->next)
        is_read |= is_same_file(file->path, output);
    for (const case_node *node = s->c->nodes; node < s->c->nodes + s->c->node_count; node++)
        is_read |= node->data.kind == DATA_FILE && is_same_file(node->data.file->path, output);
    return !is_read || complain_false(0, "%s holds data that is read, and is not replaced", output);
}

work_order source_order(const source *s, const run_options *options, command what) {
    work_order order = order_for(options, what, s->text, s->length);
    order.has_files = s->has_files;
    order.origin = s->encoded;
    order.escalates = ESCALATE_AS_NEEDED;
    order.shows_progress = true;
    return order;
}

void source_relocate(const source *s, verdict *v) {
    if (s->is_rewritten)
        verdict_relocate(v, s->c);
}

static bool is_case_or_test_folder(const char *where) {
    return is_case_file(where) || is_test_folder(where) || is_data_set(where);
}

typedef struct visit_order {
    case_visitor *visit;
    void *context;
} visit_order;

static void visit_each_data_set(void *context, const char *where, const char *trouble) {
    const visit_order *order = context;
    if (!trouble && is_test_folder(where))
        find_below(where, is_data_set, order->visit, order->context, &(size_t){0});
    else
        order->visit(order->context, where, trouble);
}

size_t find_sources(const char *where, case_visitor *visit, void *context) {
    size_t ignored[2] = {0};
    if (!is_folder(where))
        visit(context, where, NULL);
    else if (find_below(where, is_case_or_test_folder, visit_each_data_set,
                        &(visit_order){visit, context}, &ignored[0]) > 0)
        return ignored[0];
    else if (find_below(where, is_model, visit, context, &ignored[1]) == 0)
        visit(context, where, "no case found in this folder");
    return ignored[1];
}
