#include "oracle/check/report.h"

#include "oracle/backends/buffer.h"
#include "oracle/case/word_text.h"
#include "oracle/contract/spread.h"

#include <inttypes.h>
#include <string.h>

enum {
    /* The coordinates, the operands, two results and what is allowed. */
    MOST_COLUMNS = LS_MOST_ELEMENTWISE_PARENTS + 4,
    FIELD_BYTES = sizeof(ls_shape_text),
};

static void print_actor(FILE *out, const actor *by) {
    fputs(by->backend[0] ? by->backend : "the oracle", out);
    if (by->variant[0])
        fprintf(out, " (%s%s)", by->variant, by->direct ? ", direct call" : "");
}

void report_headline(FILE *out, const verdict *v) {
    switch (v->outcome) {
    case OUTCOME_DIVERGENCE:
        print_actor(out, &v->by);
        fprintf(out, " differs from ref at  %s%s%s", v->model_node, v->model_node[0] ? ":  " : "",
                v->statement);
        break;
    case OUTCOME_FAILED_EXPECT:
        fprintf(out, "`expect` fails%s%s", v->statement[0] ? " at  " : "", v->statement);
        break;
    case OUTCOME_ROUND_TRIP:
        fputs("the case does not survive being written and read again", out);
        break;
    case OUTCOME_CRASH:
    case OUTCOME_HANG:
        print_actor(out, &v->by);
        fprintf(out, " %s: %s", v->outcome == OUTCOME_CRASH ? "crashed" : "hung", v->message);
        break;
    case OUTCOME_DECLINED:
        fprintf(out, "declined: %s", v->message);
        break;
    case OUTCOME_UNJUDGED:
        fprintf(out, "not judged: %s", v->message);
        break;
    case OUTCOME_REFUSED:
        fprintf(out, "error: %s at  %s", ls_status_name(v->refusal), v->statement);
        break;
    default:
        fprintf(out, "error: %s", v->message);
    }
}

shown_word report_word(ls_type type, float word) {
    word_text bits = cell_format_bits(type, word);
    word_text value = cell_format(type, word);
    shown_word shown;
    if (type != LS_F32 && ls_word_of(word) == UNWRITTEN_WORD)
        return (shown_word){"unwritten"};
    if (!ls_is_float(type))
        snprintf(shown.text, sizeof shown.text, "%s", value.text);
    else
        snprintf(shown.text, sizeof shown.text, "%s (%s)",
                 strcmp(value.text, bits.text) == 0 ? "nan" : value.text, bits.text);
    return shown;
}

static void format_word(char *field, ls_type type, float word) {
    snprintf(field, FIELD_BYTES, "%s", report_word(type, word).text);
}

static void print_cells(FILE *out, const verdict *v) {
    const cell_table *table = &v->table;
    char fields[1 + SHOWN_CELLS][MOST_COLUMNS][FIELD_BYTES] = {{"cell"}};
    int results = 1 + table->operand_count;
    for (int i = 0; i < table->operand_count; i++)
        snprintf(fields[0][1 + i], FIELD_BYTES, "%s", table->operands[i]);
    snprintf(fields[0][results], FIELD_BYTES, v->outcome == OUTCOME_DIVERGENCE ? "ref" : "expect");
    snprintf(fields[0][results + 1], FIELD_BYTES, "%s", v->by.backend);
    int last = results + 1;

    for (int row = 1; row <= table->shown; row++) {
        const shown_cell *cell = &table->cells[row - 1];
        ls_shape coordinates = {.rank = table->rank};
        memcpy(coordinates.extents, cell->coordinates.at, sizeof coordinates.extents);
        memcpy(fields[row][0], ls_shape_format(&coordinates).text, FIELD_BYTES);
        for (int i = 0; i < table->operand_count; i++)
            format_word(fields[row][1 + i], table->operand_types[i], cell->operands[i]);
        format_word(fields[row][results], table->type, cell->wanted);
        format_word(fields[row][results + 1], table->type, cell->got);
        snprintf(fields[row][results + 2], FIELD_BYTES, "%s", cell->allowed);
        if (cell->allowed[0])
            snprintf(fields[0][last = results + 2], FIELD_BYTES, "allowed");
    }

    int widths[MOST_COLUMNS] = {0}; // the last column stays 0, and so is not padded
    for (int row = 0; row <= table->shown; row++)
        for (int column = 0; column < last; column++)
            if ((int)strlen(fields[row][column]) > widths[column])
                widths[column] = (int)strlen(fields[row][column]);
    for (int row = 0; row <= table->shown; row++) {
        for (int column = 0; column <= last && fields[row][column][0]; column++)
            fprintf(out, "  %-*s", widths[column], fields[row][column]);
        fputc('\n', out);
    }
}

static void print_cost(FILE *out, const verdict *v) {
    resolution excused = v->advice.excused;
    if (excused.blind)
        fputs("  but then this result would not be judged at all\n", out);
    else if (excused.least_error > v->advice.now.least_error)
        fprintf(out, "  then this check would notice %s, where now it notices %s\n",
                format_least_error(excused.least_error).text,
                format_least_error(v->advice.now.least_error).text);
    if (contract_mentions(&v->excuse, LIBERTY_ALGEBRA))
        fputs("  real-algebra can hide other bugs: it leaves unjudged what depends on an overflow "
              "or an underflow\n",
              out);
}

/* The narrower remedy comes first. */
static void print_advice(FILE *out, const verdict *v) {
    double limit = v->advice.input_limit;
    if (limit > 0)
        fprintf(
            out,
            "  it agrees on smaller inputs; if it is not meant to take such large ones, or NaN, "
            "pass --values=%g:%g\n",
            -limit, limit);
    if (contract_is_strict(&v->excuse))
        return;
    fprintf(out, "  %sa contract would excuse it with: ", limit > 0 ? "failing that, " : "");
    contract_write(out, &v->excuse, "; ");
    fputc('\n', out);
    print_cost(out, v);
}

static void print_difference(FILE *out, const verdict *v) {
    const cell_table *table = &v->table;
    if (table->differing > 0)
        fprintf(out, "  %" PRId64 " of %" PRId64 " cell%s%s%s: %s\n", table->differing,
                table->total, table->total == 1 ? "" : "s", table->slots[0] ? ", slots " : "",
                table->slots, verdict_kind(v).text);
    if (v->is_estimated)
        fprintf(
            out,
            "  estimated, not proved: more than %d times as far off as honest rounding carries\n",
            SPREAD_LIMIT);
    else if (v->outcome == OUTCOME_DIVERGENCE && table->differing > 0 &&
             (v->model.nodes > 0 || v->model.was_needed))
        fputs("  proved: the contract allows no such result\n", out);
    if (v->outcome == OUTCOME_DIVERGENCE && v->least_error > 0)
        fprintf(out, "  the check here would notice %s\n", format_least_error(v->least_error).text);
    if (v->message[0])
        fprintf(out, "  %s\n", v->message);
    if (v->by.stepping > 0)
        fprintf(out, "  with operands that %s\n",
                v->by.stepping == 1 ? "lie backwards" : "have padded rows");
    print_advice(out, v);
    if (v->run > 0)
        fprintf(out, "  in run %" PRId64 " of the lowered program\n", v->run);
    if (v->together[0])
        fprintf(out, "  no node is wrong alone; it takes these together: %s\n", v->together);
    if (v->right_on[0])
        fprintf(out, "  wrong on: %s; right on: %s\n", v->wrong_on, v->right_on);
    else if (strchr(v->wrong_on, ' '))
        fprintf(out, "  wrong on all of: %s\n", v->wrong_on);
    if (table->shown > 0) {
        fputc('\n', out);
        print_cells(out, v);
    }
}

void report_verdict(FILE *out, const char *path, const verdict *v) {
    fputs(path, out);
    if (v->at.line > 0)
        fprintf(out, ":%d", v->at.line);
    if (v->at.line > 0 && verdict_status(v) == STATUS_TROUBLE)
        fprintf(out, ":%d", v->at.column);
    fputs(": ", out);
    report_headline(out, v);
    fputc('\n', out);

    if (v->outcome == OUTCOME_DIVERGENCE || v->outcome == OUTCOME_FAILED_EXPECT ||
        v->outcome == OUTCOME_ROUND_TRIP || v->outcome == OUTCOME_REFUSED)
        print_difference(out, v);
    if (v->rival_note[0])
        fprintf(out, "  %s\n", v->rival_note);
    if (v->outcome == OUTCOME_CRASH && v->by.fence == FENCE_READ_ONLY)
        fputs("  the slack after each buffer was read-only\n", out);
    else if (v->outcome == OUTCOME_CRASH && v->by.fence)
        fprintf(out, "  each buffer %s an inaccessible page\n",
                v->by.fence == FENCE_AFTER ? "ended at" : "started after");
    if (v->outcome == OUTCOME_CRASH && v->by.is_on_piece)
        fputs(
            "  It was running a piece of the graph. A kernel for just one graph needs --template, "
            "or must decline any other.\n",
            out);
    if (v->outcome == OUTCOME_UNJUDGED)
        fputs("  This is no pass. Check a part of the graph, or use inputs that neither cancel nor "
              "overflow.\n",
              out);
    if (v->outcome == OUTCOME_REFUSED)
        fprintf(out, "  If the refusal is the point of the case, add `expect error %s`.\n",
                ls_status_name(v->refusal));
}
