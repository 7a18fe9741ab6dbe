#include "cli/result.h"
#include "oracle/support/printable.h"
#include "oracle/support/text_buffer.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void tally_add(tally *counts, const case_result *result) {
    const verdict *v = &result->ruling.verdict;
    if (v->outcome == OUTCOME_DECLINED)
        counts->declined++;
    else
        ++*(result->known_as ? &counts->known : &counts->by_status[result_status(result)]);
    if (v->declined.reason[0])
        declines_add(&counts->declines, &v->declined, 1);
    if (v->outcome == OUTCOME_OK)
        counts->least_error = fmax(counts->least_error, v->least_error);
    counts->estimated += v->outcome == OUTCOME_OK && v->is_estimated;
    counts->trusting += v->outcome == OUTCOME_OK && has_trusted_nodes(&result->notes);
    counts->unjudged += v->outcome == OUTCOME_UNJUDGED;
    counts->judged_cells += v->judged_cells;
    counts->unjudged_cells += v->unjudged_cells;
    counts->judged_ops = ops_union(counts->judged_ops, v->judged_ops);
    counts->declined_ops = ops_union(counts->declined_ops, v->declined_ops);
}

size_t tally_cases(const tally *counts) {
    const size_t *each = counts->by_status;
    return each[STATUS_CLEAN] + each[STATUS_FINDING] + each[STATUS_TROUBLE] + counts->known +
           counts->declined;
}

void result_free(case_result *result) {
    free(result->nodes);
    notes_free(&result->notes);
}

int result_status(const case_result *result) {
    return result->known_as ? STATUS_CLEAN : verdict_status(&result->ruling.verdict);
}

void result_print(const case_result *result, FILE *out) {
    char *report = ruling_report(&result->ruling, result->path);
    fputs(report, out);
    free(report);
    char *account = result_account(result);
    fputs(account, out);
    free(account);
}

void result_take_nodes(case_result *result) {
    const ruling *r = &result->ruling;
    free(result->nodes);
    result->nodes = NULL;
    if (r->verdict.model.nodes == 0)
        return;
    result->node_count = (size_t)r->verdict.model.nodes;
    size_t size = result->node_count * sizeof(node_row);
    result->nodes = memcpy(required(malloc(size)), r->judge->shared->nodes.rows, size);
}

static const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}

static void write_faulty_node(FILE *out, const node_row *row) {
    fprintf(out, "  faulty: %s (%s)%s, %s", row->name, node_op_name(row),
            row->state == NODE_FAULTY_TOGETHER ? " when fused with the nodes before it" : "",
            row->is_estimated ? "estimated" : "proved");
    if (isfinite(row->share))
        fprintf(out, ", with %.3g times the allowed error", row->share);
    fputc('\n', out);
}

static void write_faults(FILE *out, const case_result *result) {
    const model_summary *model = &result->ruling.verdict.model;
    char passing_on[160] = "";
    for (const node_row *row = result->nodes; row < result->nodes + result->node_count; row++) {
        if (node_is_faulty(row))
            write_faulty_node(out, row);
        if (row->state == NODE_PASSES_ON)
            append_name(passing_on, sizeof passing_on, row->name);
    }
    if (model->passing_on > 0)
        fprintf(out, "  sound, and only passing the error on: %" PRId64 " node%s (%s)\n",
                model->passing_on, plural(model->passing_on), passing_on);
    if (model->faulty == 0 && model->suspect[0])
        fprintf(out,
                "  look at `%s`: it is the first node that was wrong on its own operands, when run "
                "with others\n",
                model->suspect);
}

static void write_account(FILE *out, const case_result *result) {
    const verdict *v = &result->ruling.verdict;
    bool is_finding = verdict_status(v) == STATUS_FINDING;
    bool has_trusted = has_trusted_nodes(&result->notes);
    const char *judged = has_trusted ? "the rest of the graph" : "the whole graph";
    if (v->outcome == OUTCOME_OK)
        write_how_it_ran(out, &result->notes);
    if (v->model.nodes > 0)
        fprintf(out, "%sjudged %" PRId64 " node%s one by one, and %" PRId64 " window%s\n",
                is_finding ? "\n  " : "", v->model.nodes, plural(v->model.nodes), v->model.windows,
                plural(v->model.windows));
    if (v->model.refused_pieces > 0) {
        char *why = printable(v->model.why_refused);
        fprintf(out, "%sthe backend did not run %" PRId64 " piece%s of the graph: %s\n",
                is_finding ? "  " : "", v->model.refused_pieces, plural(v->model.refused_pieces),
                why);
        free(why);
    }
    if (v->outcome != OUTCOME_OK)
        write_failing_size(out, &result->notes);
    if (is_finding && result->nodes)
        write_faults(out, result);
    else if (v->outcome == OUTCOME_OK && v->model.has_spread && v->is_estimated)
        fprintf(out, "estimated: %s is within its spread, and uses %.*g%% of what that allows\n",
                judged, v->model.share < 0.99 ? 2 : 3, 100 * v->model.share);
    else if (v->outcome == OUTCOME_OK && v->model.nodes > 0)
        fprintf(out, "proved: %s is within the contract\n", judged);
}

static char *account_of(const case_result *result, bool lists_trusted) {
    text_buffer lines;
    require(text_open(&lines));
    write_account(lines.out, result);
    if (lists_trusted)
        write_trusted_nodes(lines.out, &result->notes);
    return required(text_close(&lines, &(size_t){0}));
}

char *result_account(const case_result *result) {
    return account_of(result, true);
}

char *result_method(const case_result *result) {
    return account_of(result, false);
}
