#include "triage/report/figures.h"

#include "lib/tensor/type.h"
#include "oracle/check/record.h"
#include "oracle/support/printable.h"

#include <math.h>
#include <string.h>

enum {
    CHART_WIDTH = 300,
    CHART_HEIGHT = 110,
    MARGIN = 46,
};

void draw_cells(FILE *out, const json_t *picture) {
    const json_t *rows = json_object_get(picture, "rows");
    size_t height = json_array_size(rows);
    size_t width = json_string_length(json_array_get(rows, 0));
    if (width == 0)
        return;
    size_t scale = width > 32 || height > 16 ? 9 : 18;
    fprintf(out,
            "<figure><svg role=img aria-label='Which cells differ' width=%zu height=%zu "
            "viewBox='0 0 %zu %zu'>",
            width * scale, height * scale, width, height);
    for (int differs = 0; differs < 2; differs++) {
        fprintf(out, "<path class=%s d='", differs ? "differs" : "agrees");
        for (size_t y = 0; y < height; y++) {
            const char *row = json_string_value(json_array_get(rows, y));
            for (size_t x = 0; row && row[x]; x++)
                if ((row[x] == 'x') == differs)
                    fprintf(out, "M%zu %zuh.86v.86h-.86z", x, y);
        }
        fputs("'/>", out);
    }
    double cells = number_at(picture, "cells_a_spot");
    fputs("</svg><figcaption>The result in row-major order; ", out);
    if (cells > 1)
        fprintf(out, "a square is %.0f cells, and is red if any differs.", cells);
    else
        fputs("red cells differ.", out);
    fputs("</figcaption></figure>\n", out);
}

static double value_at(const json_t *history, size_t i, const char *key, bool as_rate) {
    const json_t *point = json_array_get(history, i);
    const json_t *before = json_array_get(history, i - 1);
    if (!as_rate)
        return number_at(point, key);
    return (number_at(point, key) - number_at(before, key)) /
           fmax(number_at(point, "seconds") - number_at(before, "seconds"), 0.1);
}

/* Rounds up to the next of 1, 2, 5, 10, 20, ... */
static double round_up(double value) {
    double power = pow(10, floor(log10(fmax(value, 1))));
    if (value <= 2 * power)
        return value <= power ? power : 2 * power;
    return value <= 5 * power ? 5 * power : 10 * power;
}

static void draw_axes(FILE *out, double top, double end) {
    for (int step = 0; step <= 2; step++) {
        int y = CHART_HEIGHT - step * CHART_HEIGHT / 2;
        fprintf(out, "<path class=grid d='M0 %dH%d'/><text x=-6 y=%d text-anchor=end>%g</text>", y,
                CHART_WIDTH, y + 4, top * step / 2);
    }
    bool in_hours = end >= 2 * 3600;
    bool in_minutes = !in_hours && end >= 120;
    const char *const units[] = {"s", "min", "h"};
    fprintf(out, "<text y=%d>0</text><text x=%d y=%d text-anchor=end>%.3g %s</text>",
            CHART_HEIGHT + 16, CHART_WIDTH, CHART_HEIGHT + 16,
            end / pow(60, 2 * in_hours + in_minutes), units[2 * in_hours + in_minutes]);
}

void draw_history(FILE *out, const json_t *history, const char *title, const char *key,
                  bool as_rate) {
    size_t count = json_array_size(history);
    double end = fmax(number_at(json_array_get(history, count - 1), "seconds"), 1);
    double top = 0;
    for (size_t i = as_rate; i < count; i++)
        top = fmax(top, value_at(history, i, key, as_rate));
    top = round_up(top);
    fprintf(out,
            "<figure><figcaption>%s: <b>%.0f</b></figcaption>"
            "<svg role=img aria-label='%s over time' viewBox='%d -10 %d %d'>",
            title, value_at(history, count - 1, key, as_rate), title, -MARGIN,
            CHART_WIDTH + MARGIN + 4, CHART_HEIGHT + 32);
    draw_axes(out, top, end);
    fputs("<polyline class=line points='", out);
    for (size_t i = as_rate; i < count; i++)
        fprintf(out, "%.1f,%.1f ",
                number_at(json_array_get(history, i), "seconds") / end * CHART_WIDTH,
                (1 - value_at(history, i, key, as_rate) / top) * CHART_HEIGHT);
    fputs("'/></svg></figure>\n", out);
}

static const char *column_name(const json_t *columns, size_t i) {
    const char *name = json_string_value(json_array_get(columns, i));
    return name ? name : "";
}

static void draw_count(FILE *out, const json_t *cell) {
    double count = json_number_value(cell);
    if (!cell)
        fputs("<td>", out);
    else if (count >= COUNT_CEILING)
        fputs("<td class=often>&#10003;", out);
    else
        fprintf(out, "<td class=%s>%.0f", count == 0 ? "never" : "seldom", count);
}

void draw_sizes(FILE *out, json_t *judged) {
    static const struct {
        const char *key, *title;
        bool is_count;
    } columns[] = {
        {"cases", "cases judged", true},     {"cells", "most cells", false},
        {"extent", "longest extent", false}, {"all_extents", "all extents at once", false},
        {"rank", "rank, when large", false}, {"contiguous", "contiguous", true},
        {"transposed", "transposed", true},  {"channels-last", "channels-last", true},
        {"permuted", "permuted", true},      {"padded", "padded", true},
        {"stepped", "stepped", true},        {"mixed", "mixed", true},
    };
    const size_t count = sizeof columns / sizeof *columns;
    fputs("<div class=wide><table class=reach><tr><th>", out);
    for (size_t i = 0; i < count; i++)
        fprintf(out, "<th scope=col><span>%s</span>", columns[i].title);
    const char *op;
    json_t *row;
    json_object_foreach(judged, op, row) {
        fputs("\n<tr><th scope=row>", out);
        write_markup_text(out, op);
        for (size_t i = 0; i < count; i++) {
            if (columns[i].is_count)
                draw_count(out, json_object_get(row, columns[i].key));
            else
                fprintf(out, "<td class=size>%.0f", number_at(row, columns[i].key));
        }
    }
    fprintf(
        out,
        "</table></div>\n<p>The sizes are the greatest among an op's operands and results. For a "
        "matmul, all extents are M, N and K. A layout's number counts nodes, a tick is %d or "
        "more, and a blank does not apply.</p>\n",
        COUNT_CEILING);
}

void draw_types(FILE *out, json_t *judged) {
    ls_type_set types = 0;
    const char *op;
    json_t *row;
    json_object_foreach(judged, op, row) {
        FOR_EACH_TYPE (type)
            types |= json_object_get(row, ls_types[type].name) ? LS_ONLY(type) : 0;
    }
    if (!types)
        return;
    fputs("<h2>Types judged</h2>\n<div class=wide><table class=reach><tr><th>", out);
    FOR_EACH_TYPE (type)
        if (ls_types_have(types, type))
            fprintf(out, "<th scope=col><span>%s</span>", ls_types[type].name);
    json_object_foreach(judged, op, row) {
        fputs("\n<tr><th scope=row>", out);
        write_markup_text(out, op);
        FOR_EACH_TYPE (type)
            if (ls_types_have(types, type))
                draw_count(out, json_object_get(row, ls_types[type].name));
    }
    fprintf(out,
            "</table></div>\n<p>A number counts the judged nodes that read the type or convert to "
            "it, a tick is %d or more, and a blank does not apply.</p>\n",
            COUNT_CEILING);
}

/* The slots come first. They are paths of the fast runtime, and mean nothing on another. */
static size_t first_column_to_draw(const json_t *campaign, const json_t *columns) {
    const char *backend = text_at(campaign, "backend");
    bool has_slots =
        strcmp(backend, "fast") == 0 || strncmp(backend, "faulty:", strlen("faulty:")) == 0;
    size_t first = 0;
    while (!has_slots && first < json_array_size(columns) &&
           strcmp(column_name(columns, first), "+0") != 0)
        first++;
    return first;
}

void draw_reach(FILE *out, const json_t *campaign) {
    const json_t *columns = json_object_get(campaign, "reach_columns");
    size_t first = first_column_to_draw(campaign, columns);
    fputs("<div class=wide><table class=reach><tr><th>", out);
    for (size_t i = first; i < json_array_size(columns); i++) {
        fputs("<th scope=col><span>", out);
        write_markup_text(out, column_name(columns, i));
        fputs("</span>", out);
    }
    size_t never = 0;
    const char *op;
    json_t *row;
    json_object_foreach(json_object_get(campaign, "reach"), op, row) {
        fputs("\n<tr><th scope=row>", out);
        write_markup_text(out, op);
        for (size_t i = first; i < json_array_size(columns); i++) {
            const json_t *cell = json_object_get(row, column_name(columns, i));
            never += cell && json_number_value(cell) == 0;
            draw_count(out, cell);
        }
    }
    fprintf(
        out,
        "</table></div>\n<p><b>Never reached: %zu.</b> A number counts the nodes checked, a tick "
        "is %d or more, and a blank does not apply.</p>\n",
        never, COUNT_CEILING);
}
