#include "triage/report/node_chart.h"

#include <math.h>
#include <stdlib.h>

#include "oracle/support/printable.h"
#include "oracle/support/status.h"

enum {
    WIDTH = 880,
    HEIGHT = 220,
    MARGIN = 62,
    TOP_MARGIN = 22,
    MOST_LABELS = 6,
    CLOSEST_ROWS = 5,
};

static const struct {
    const char *style, *phrase;
} looks[NODE_STATES] = {
    [NODE_SOUND] = {"sound", "sound"},
    [NODE_PASSES_ON] = {"passes-on", "sound, and passes an error on"},
    [NODE_UNJUDGED] = {"unsure", "not judged"},
    [NODE_DOUBTFUL] = {"unsure", "sound alone, but differs among the others"},
    [NODE_FAULTY] = {"faulty", "faulty"},
    [NODE_FAULTY_TOGETHER] = {"faulty", "faulty when fused"},
};

/* The vertical axis is logarithmic, from 10^`low` to 10^`high`. */
typedef struct chart {
    FILE *out;
    size_t bars;
    int low, high;
} chart;

static double x_of(const chart *c, size_t bar) {
    return ((double)bar + 0.5) * WIDTH / (double)c->bars;
}

static double y_of(const chart *c, double value) {
    double place = value > 0 ? (log10(value) - c->low) / (c->high - c->low) : 0;
    return HEIGHT * (1 - fmin(fmax(place, 0), 1));
}

static void begin_chart(const chart *c, const char *caption, const char *label) {
    fprintf(
        c->out,
        "<figure><figcaption>%s</figcaption><svg role=img aria-label='%s' viewBox='%d %d %d %d'>",
        caption, label, -MARGIN, -TOP_MARGIN, WIDTH + MARGIN + 8, HEIGHT + TOP_MARGIN + 24);
    for (int power = c->low; power <= c->high; power++) {
        double y = y_of(c, pow(10, power));
        fprintf(c->out, "<path class=grid d='M0 %.1fH%d'/><text x=-6 y=%.1f text-anchor=end>", y,
                WIDTH, y + 4);
        fprintf(c->out, power > 0 ? "%.0f&times;</text>" : "%.6g%%</text>",
                pow(10, power > 0 ? power : power + 2));
    }
}

/* A bar for 0 is a stub, so that each node shows. */
static void draw_bar(const chart *c, size_t bar, double value, const char *style) {
    double width = fmin(0.7 * WIDTH / (double)c->bars, 24);
    bool is_faulty = style == looks[NODE_FAULTY].style;
    fprintf(c->out, "\n<path class=%s stroke-width=%.2f d='M%.1f %dV%.1f'><title>", style,
            fmax(width, is_faulty ? 3 : 0.5), x_of(c, bar), HEIGHT + 2, y_of(c, value));
}

static void draw_label(const chart *c, size_t bar, double y, const char *style, const char *text) {
    double x = x_of(c, bar);
    const char *anchor = x < 0.1 * WIDTH ? "start" : "middle";
    fprintf(c->out, "<text class=%s x=%.1f y=%.1f text-anchor=%s>", style, x, y,
            x > 0.9 * WIDTH ? "end" : anchor);
    write_markup_text(c->out, text);
    fputs("</text>", c->out);
}

static void draw_rows(const chart *c, const node_row *rows, size_t count, bool is_carried) {
    int labels = 0;
    for (size_t i = 0; i < count; i++) {
        double value = is_carried ? rows[i].carried : rows[i].share;
        draw_bar(c, i, value, looks[node_is_faulty(&rows[i]) ? NODE_FAULTY : rows[i].state].style);
        write_markup_text(c->out, rows[i].name);
        fputs(" (", c->out);
        write_markup_text(c->out, node_op_name(&rows[i]));
        fprintf(c->out, "): %.3g%%; %s</title></path>", 100 * value, looks[rows[i].state].phrase);
        if (!is_carried && node_is_faulty(&rows[i]) && labels++ < MOST_LABELS)
            draw_label(c, i, y_of(c, value) - 6, "bad", rows[i].name);
    }
    if (count > 0)
        draw_label(c, 0, HEIGHT + 18, "faint", rows[0].name);
}

static int power_above(double value, int least, int most) {
    return (int)fmin(fmax(ceil(log10(value)), least), most);
}

static void draw_key(FILE *out) {
    static const node_state shown[] = {NODE_SOUND, NODE_PASSES_ON, NODE_FAULTY, NODE_UNJUDGED};
    fputs("<p class=faint>", out);
    for (size_t i = 0; i < sizeof shown / sizeof *shown; i++)
        fprintf(out,
                "<span class=key><svg width=10 height=10><path class=%s stroke-width=10 d='M5 "
                "0V10'/></svg> %s</span> ",
                looks[shown[i]].style, looks[shown[i]].phrase);
    fputs("</p>\n", out);
}

static void draw_carried(FILE *out, const node_row *rows, size_t count, size_t bars) {
    double most = 0;
    for (size_t i = 0; i < count; i++)
        most = fmax(most, rows[i].carried);
    int high = power_above(most, -3, 2);
    chart c = {out, bars, high - 4, high};
    begin_chart(&c, "How far the faults have moved each node's value, over its root mean square",
                "The error carried along the model");
    draw_rows(&c, rows, count, true);
    fputs("</svg></figure>\n", out);
}

void draw_nodes(FILE *out, const node_row *rows, size_t count, const model_summary *model) {
    double most = model->share;
    for (size_t i = 0; i < count; i++)
        most = fmax(most, rows[i].share);
    size_t bars = count + (model->has_spread ? 2 + count / 40 : 0);
    chart c = {out, bars, -3, power_above(most, 1, 6)};
    begin_chart(&c, "Each node's error on its own operands, as a share of what is allowed",
                "The error of each node");
    draw_rows(&c, rows, count, false);
    if (model->has_spread) {
        draw_bar(&c, bars - 1, model->share,
                 looks[model->share > 1 ? NODE_FAULTY : NODE_SOUND].style);
        fprintf(out, "the whole graph, by its spread: %.3g%%</title></path>", 100 * model->share);
    }
    if (bars > 1)
        draw_label(&c, bars - 1, HEIGHT + 18, "faint",
                   model->has_spread ? "the whole graph" : rows[count - 1].name);
    fprintf(out,
            "<path class=limit d='M0 %.1fH%d'/><text class=bad x=4 y=%.1f>the "
            "limit</text></svg></figure>\n",
            y_of(&c, 1), WIDTH, y_of(&c, 1) - 5);
    draw_key(out);
    if (model->passing_on > 0)
        draw_carried(out, rows, count, bars);
}

static int by_share(const void *a, const void *b) {
    const node_row *first = a;
    const node_row *second = b;
    return (first->share < second->share) - (first->share > second->share);
}

void tabulate_nodes(FILE *out, const node_row *rows, size_t count) {
    node_row *sorted = required(calloc(count, sizeof *sorted));
    for (size_t i = 0; i < count; i++)
        sorted[i] = rows[i];
    qsort(sorted, count, sizeof *sorted, by_share);
    fputs("<div class=wide><table><tr><th>node<th>op<th>verdict<th>share of the limit<th>the limit "
          "is<th>would notice\n",
          out);
    for (size_t i = 0, others = 0; i < count; i++) {
        const node_row *row = &sorted[i];
        if (!node_is_faulty(row) && others++ >= CLOSEST_ROWS)
            continue;
        fprintf(out, "<tr%s><td>", node_is_faulty(row) ? " class=bad" : "");
        write_markup_text(out, row->name);
        fputs("<td>", out);
        write_markup_text(out, node_op_name(row));
        fprintf(out, "<td>%s<td>", looks[row->state].phrase);
        fprintf(out, row->share > 1 ? "%.3g&times;" : "%.3g%%",
                row->share > 1 ? row->share : 100 * row->share);
        fprintf(out, "<td>%s<td>%s\n", row->is_estimated ? "estimated" : "proved",
                format_least_error(row->least_error).text);
    }
    fputs("</table></div>\n", out);
    free(sorted);
}
