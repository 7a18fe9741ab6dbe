#include "oracle/backends/python/request.h"

#include "lib/tensor/word.h"
#include "oracle/case/packed.h"
#include "oracle/case/spelling.h"
#include "oracle/support/status.h"
#include "oracle/support/text_buffer.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    CELLS_PACKED_AT_ONCE = 4096,
};

/* The JSON is printed directly, since Jansson would take as long as the runtime does. Nothing needs
 * quoting: names are C identifiers, and words go as their bits. */
static void write_list(FILE *out, ls_list list) {
    fputc('[', out);
    for (size_t i = 0; i < list.length; i++)
        fprintf(out, i > 0 ? ",%" PRId64 : "%" PRId64, list.items[i]);
    fputc(']', out);
}

static bool is_mapped(const case_node *node) {
    return node->op == LS_OP_CONST && node->data.file && data_is_plain_file(&node->data);
}

static void write_node(FILE *out, const case_node *node, const ls_shape *shape) {
    fprintf(out, "[\"%s\",\"%s\",\"%s\",", node->name, ls_ops[node->op].name,
            ls_types[shape->type].name);
    write_list(out, ls_shape_as_list(shape));
    fputc(',', out);
    write_list(out, node->parents);
    fputs(",{", out);
    const char *comma = "";
    for (ls_key key = 0; (int)key < LS_KEY_TOTAL && !ls_op_is_source(node->op); key++) {
        const ls_value *value = &node->attrs.of[key];
        if (!ls_attrs_hold(&node->attrs, node->op, key))
            continue;
        fprintf(out, "%s\"%s\":", comma, ls_keys[key].name);
        if (ls_key_is_list(key))
            write_list(out, value->list);
        else if (ls_keys[key].kind == LS_KIND_WORD)
            fprintf(out, "{\"word\":%" PRIu32 "}", ls_word_of(value->word));
        else if (ls_keys[key].kind == LS_KIND_CHOICE)
            fprintf(out, "\"%s\"", ls_keys[key].choices[value->integer]);
        else if (ls_keys[key].kind == LS_KIND_TYPE)
            fprintf(out, "\"%s\"", ls_types[value->integer].name);
        else
            fprintf(out, "%" PRId64, value->integer);
        comma = ",";
    }
    fprintf(out, "},\"%s\"", spelling_table[node->spelling].word);
    // The host maps a const that lies in a file. The payload holds its path in place of its cells.
    if (is_mapped(node))
        fprintf(out, ",%zu,%" PRId64, strlen(node->data.file->path), node->data.file->offset);
    fputs("]", out);
}

static void write_cells(FILE *out, ls_type type, const float *cells, int64_t count) {
    uint64_t packed[CELLS_PACKED_AT_ONCE];
    for (int64_t done = 0; done < count; done += CELLS_PACKED_AT_ONCE) {
        int64_t part = count - done < CELLS_PACKED_AT_ONCE ? count - done : CELLS_PACKED_AT_ONCE;
        pack_cells(type, cells + done, part, packed);
        fwrite(packed, 1, packed_size(type, part), out);
    }
}

/* The steps' parents count through the composite's own, and then through the steps. */
static void write_steps(FILE *text, FILE *payload, const python_request *asked, size_t id) {
    ls_expansion e;
    ls_node_expand(asked->graph, ls_graph_node(asked->graph, (int64_t)id), &e);
    for (int i = 0; LS_FIRST_STEP + i <= e.result; i++) {
        const ls_expanded_step *step = &e.steps[i];
        int64_t parents[LS_MOST_EXPANDED_PARENTS];
        for (size_t each = 0; each < step->parent_count; each++) {
            ls_name parent = step->parents[each];
            parents[each] =
                parent < LS_FIRST_STEP ? parent : parent - LS_FIRST_STEP + (int)e.parent_count;
        }
        char name[48];
        snprintf(name, sizeof name, "%zu.%d", id, i); // No name in a case has a dot.
        fputs(i > 0 ? "," : ",[", text);
        write_node(text,
                   &(case_node){.name = name,
                                .op = step->op,
                                .attrs = step->attrs,
                                .parents = {step->parent_count, parents}},
                   &step->shape);
        if (step->op != LS_OP_CONST)
            continue;
        int64_t count = ls_shape_count(&step->shape);
        float *cells = required(calloc((size_t)count + 1, sizeof *cells));
        ls_fill_const(&e, step, cells);
        write_cells(payload, step->shape.type, cells, count);
        free(cells);
    }
    fputc(']', text);
}

/* A model need not read every input of its case. */
static bool is_sent(const python_request *asked, size_t id) {
    return ls_op_is_bound(asked->c->nodes[id].op) && (!asked->cut || asked->cut->input_names[id]);
}

/* A model's names may hold anything, so they go in the payload. */
static void write_original(FILE *text, FILE *payload, const python_request *asked) {
    const char *comma = "";
    fputs("\"original\":{\"inputs\":[", text);
    for (size_t id = 0; id < asked->c->node_count; id++) {
        if (!is_sent(asked, id))
            continue;
        fprintf(text, "%s[%zu,%zu]", comma, id, strlen(asked->cut->input_names[id]));
        fputs(asked->cut->input_names[id], payload);
        comma = ",";
    }
    fputs("],\"outputs\":[", text);
    for (size_t i = 0; i < asked->c->outputs.length; i++) {
        const char *name = onnx_text(asked->cut->output_names[i]);
        fprintf(text, i > 0 ? ",%zu" : "%zu", strlen(name));
        fputs(name, payload);
    }
    const char *file = asked->cut->file ? asked->cut->file : "";
    fprintf(text, "],\"file\":%zu,\"whole\":%d},", strlen(file), asked->c->is_whole_origin);
    fputs(file, payload);
}

static void write_switched_off(FILE *out, const switch_set *off) {
    const char *comma = "";
    fputs("\"off\":[", out);
    for (int i = 0; i < MOST_SWITCHES; i++) {
        if (off->has[i])
            fprintf(out, "%s%d", comma, i);
        comma = off->has[i] ? "," : comma;
    }
    fputs("],", out);
}

static void write_graph(FILE *text, FILE *payload, const python_request *asked) {
    const test_case *c = asked->c;
    write_switched_off(text, asked->switched_off);
    fputs("\"graph\":{\"nodes\":[", text);
    for (size_t id = 0; id < c->node_count; id++) {
        const ls_node *node = ls_graph_node(asked->graph, (int64_t)id);
        fputs(id > 0 ? "," : "", text);
        write_node(text, &c->nodes[id], &node->shape);
        if (is_mapped(&c->nodes[id]))
            fputs(c->nodes[id].data.file->path, payload);
        else if (node->op == LS_OP_CONST)
            write_cells(payload, node->shape.type, node->cells, ls_shape_count(&node->shape));
        else if (asked->lists_steps && ls_op_is_composite(node->op) && ls_ops[node->op].expand)
            write_steps(text, payload, asked, id);
    }
    fputs("],\"outputs\":", text);
    write_list(text, c->outputs);
    fprintf(text, ",\"dynamic\":\"%s\"",
            setting_table[SETTING_DYNAMIC].choices[c->settings[SETTING_DYNAMIC]]);
    int64_t threads = c->settings[SETTING_THREADS];
    fprintf(text, ",\"threads\":%" PRId64 ",\"inplace\":%" PRId64 ",\"onnx\":%zu},",
            threads > 0 ? threads : 1, c->settings[SETTING_INPLACE], asked->model.length);
    if (asked->model.length > 0)
        fwrite(asked->model.bytes, 1, asked->model.length, payload);
    if (asked->cut)
        write_original(text, payload, asked);
}

/* Writes the cells in row-major order. The host applies the layout itself. */
static void write_tensor(FILE *out, const ls_tensor *tensor) {
    ls_tensor *dense = tensor->strided ? required(ls_apply(LS_OP_DETACH, &tensor, 1, NULL, 0, NULL,
                                                           &(ls_schedule){.threads = 1}, NULL))
                                       : NULL;
    write_cells(out, tensor->shape.type, (dense ? dense : tensor)->cells, tensor->count);
    ls_tensor_free(dense);
}

/* For each input: its arrangement, its offset, its order of axes and its padding. */
static void write_placings(FILE *out, const python_request *asked) {
    const backend_request *call = asked->call;
    const char *before = "";
    fputs("\"placings\":[", out);
    for (size_t id = 0; id < call->c->node_count; id++) {
        if (!is_sent(asked, id))
            continue;
        placing where = placing_of_source(call, (int64_t)id);
        fprintf(out, "%s[%d,%" PRId64 ",[", before, (int)where.arrangement, where.offset);
        size_t rank = call->c->nodes[id].attrs.of[LS_KEY_SHAPE].list.length;
        for (int place = 0; layout_is_given(&where.layout) && (size_t)place < rank; place++)
            fprintf(out, place > 0 ? ",%d" : "%d", layout_axis(&where.layout, place));
        fprintf(out, "],%" PRId64 "]", where.layout.pad);
        before = ",";
    }
    fputc(']', out);
}

void write_request(const python_request *asked, message *text, message *payload) {
    const backend_request *call = asked->call;
    text_buffer buffers[2];
    require(text_open(&buffers[0]) && text_open(&buffers[1]));
    FILE *json = buffers[0].out;
    FILE *cells = buffers[1].out;
    fputc('{', json);
    if (asked->graph)
        write_graph(json, cells, asked);
    if (asked->folder) {
        fprintf(json, "\"folder\":%zu,\"symptom\":%zu,\"patience\":%.0f,", strlen(asked->folder),
                strlen(call->symptom), call->patience);
        fputs(asked->folder, cells);
        fputs(call->symptom, cells);
    }
    if (asked->results_file) {
        fprintf(json, "\"results_file\":%zu,", strlen(asked->results_file));
        fputs(asked->results_file, cells);
    }
    fputs(asked->only_screens ? "\"screen\":1," : "", json);
    fputs(call->may_reuse ? "\"reuse\":1," : "", json);
    fputs(call->is_pack ? "\"pack\":1," : "", json);
    if (call->watch)
        fprintf(json, "\"time_us\":%" PRId64 ",", (int64_t)(call->watch->budget * 1e6));
    write_placings(json, asked);
    fputc('}', json);
    for (size_t id = 0, input = 0; !call->watch && input < call->input_count; id++) {
        if (is_sent(asked, id))
            write_tensor(cells, call->inputs[input]);
        input += ls_op_is_bound(asked->c->nodes[id].op);
    }
    for (size_t i = 0; asked->folder && i < call->output_count; i++)
        write_tensor(cells, call->outputs[i]);
    text->bytes = required(text_close(&buffers[0], &text->length));
    payload->bytes = required(text_close(&buffers[1], &payload->length));
}
