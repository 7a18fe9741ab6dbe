#include "cli/source.h"

#include "cli/result.h"
#include "oracle/case/file.h"
#include "oracle/case/parser.h"
#include "oracle/case/read.h"
#include "oracle/case/write.h"
#include "oracle/check/cells.h"
#include "oracle/formats/data_files.h"
#include "oracle/formats/decode.h"
#include "oracle/formats/onnx/data_set.h"
#include "oracle/formats/onnx/import.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool is_model(const char *where) {
    return has_extension(where, ".onnx") && !is_folder(where);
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

static bool load(source *s, const bindings *given, case_error *error) {
    bool has_data = is_data_set(s->path);
    path file = path_of(has_data ? "%s/../model.onnx" : "%s", s->path);
    if (has_extension(file.text, ".npy"))
        return case_fail(error, CASE_SYNTAX,
                         "an array is no case; give it to one with --input NAME=FILE");
    if (is_model(file.text)) {
        s->c = onnx_import_file(&(onnx_surroundings){file.text, has_data ? s->path : NULL, *given},
                                error);
        if (!s->c)
            return false;
    } else if (!load_case(s, given, error)) {
        return false;
    }
    s->is_rewritten = s->c != NULL;
    if (s->is_rewritten) {
        s->has_files = case_names_files(s->c);
        s->text = required(case_write(s->c, style_for(s->c, READABLE_WORDS), &s->length));
    }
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

bool source_open_case(source *s, const char *where, const bindings *given) {
    path chosen = path_of("%s", where);
    size_t sets = count_data_sets(where, &chosen);
    *s = (source){where};
    case_result result = {.path = where};
    case_error error;
    if (sets > 1) {
        verdict_set(&result.ruling.verdict, OUTCOME_UNREADABLE,
                    "it has %zu data sets; name one, such as %s", sets, chosen.text);
    } else if (source_open(s, chosen.text, given, &result.ruling.verdict)) {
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

static bool matches_record(const source *s, size_t index, const ls_tensor *got, verdict *v) {
    case_error error;
    ls_tensor *recorded = data_set_load_output(s->path, index, &error);
    if (!recorded) {
        verdict_from_case_error(v, &error);
        return false;
    }
    if (!ls_shape_equal(&recorded->shape, &got->shape) || recorded->shape.type != got->shape.type) {
        verdict_set(v, OUTCOME_FAILED_EXPECT, "the shape is %s, but output_%zu.pb has %s",
                    ls_shape_format_typed(&got->shape).text, index,
                    ls_shape_format_typed(&recorded->shape).text);
        v->mismatch = MISMATCH_WRONG_SHAPE;
    } else {
        bool differs = false;
        for (int64_t i = 0; i < got->count; i++) {
            if (is_within_onnx_tolerance(got->shape.type, recorded->cells[i], got->cells[i]))
                recorded->cells[i] = got->cells[i];
            else
                differs = true;
        }
        if (differs) {
            verdict_set(v, OUTCOME_FAILED_EXPECT,
                        "output_%zu.pb differs by more than ONNX's tolerance", index);
            describe_difference(v, &got->shape, recorded->cells, got->cells);
        }
    }
    ls_tensor_free(recorded);
    if (v->outcome != OUTCOME_OK)
        verdict_blame(v, s->c, s->c->outputs.items[index]);
    return v->outcome == OUTCOME_OK;
}

void judge_recorded_outputs(const source *s, worker *runner, work_order order, verdict *v) {
    output_list outputs = {0};
    order.command = COMMAND_EVALUATE;
    worker_run(runner, &order, &outputs, v);
    for (size_t i = 0; v->outcome == OUTCOME_OK && i < outputs.count; i++)
        if (!matches_record(s, i, outputs.items[i], v))
            snprintf(v->by.backend, sizeof v->by.backend, "%.63s", order.info->name);
    if (v->outcome == OUTCOME_OK && data_set_has_output(s->path, outputs.count))
        verdict_set(v, OUTCOME_FAILED_EXPECT, "the model has no output for output_%zu.pb",
                    outputs.count);
    output_list_free(&outputs);
}
