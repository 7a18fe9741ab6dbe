#include "cli/model/recorded.h"

#include "oracle/check/cells.h"
#include "oracle/formats/onnx/data_set.h"

#include <string.h>

/* Where an output of the case stands among the model's, or their count if it is none of them. */
static size_t record_of(const source *s, size_t output) {
    if (!s->whole)
        return output;
    const Onnx__GraphProto *whole = s->whole->model->graph;
    const char *name = s->origin->model->graph->output[output]->name;
    size_t index = 0;
    while (index < whole->n_output && strcmp(onnx_text(whole->output[index]->name), name) != 0)
        index++;
    return index;
}

static size_t count_outputs(const source *s) {
    return (s->whole ? s->whole : s->origin)->model->graph->n_output;
}

static bool matches_record(const source *s, size_t output, const ls_tensor *got, verdict *v) {
    size_t index = record_of(s, output);
    if (index == count_outputs(s))
        return true;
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
        verdict_blame(v, s->c, s->c->outputs.items[output]);
    return v->outcome == OUTCOME_OK;
}

void judge_recorded_outputs(const source *s, worker *runner, work_order order, verdict *v) {
    output_list outputs = {0};
    order.command = COMMAND_EVALUATE;
    worker_run(runner, &order, &outputs, v);
    for (size_t i = 0; v->outcome == OUTCOME_OK && i < outputs.count; i++)
        if (!matches_record(s, i, outputs.items[i], v))
            snprintf(v->by.backend, sizeof v->by.backend, "%.63s", order.info->name);
    if (v->outcome == OUTCOME_OK && data_set_has_output(s->path, count_outputs(s)))
        verdict_set(v, OUTCOME_FAILED_EXPECT, "the model has no output for output_%zu.pb",
                    count_outputs(s));
    output_list_free(&outputs);
}
