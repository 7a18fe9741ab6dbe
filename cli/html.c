#include "cli/html.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

#include "oracle/case/find.h"
#include "oracle/support/printable.h"
#include "triage/report/node_chart.h"
#include "triage/report/page.h"

/* The page is opened before any case is read, so it may replace only another page. */
static bool holds_something_else(const char *where) {
    static const char start[] = "<!doctype html";
    struct stat status;
    FILE *old = stat(where, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0
                    ? fopen(where, "re")
                    : NULL;
    if (!old)
        return false;
    char first[sizeof start] = "";
    bool is_page = fgets(first, sizeof first, old) && strcasecmp(first, start) == 0;
    fclose(old);
    return !is_page;
}

bool html_open(html *page, const char *where) {
    *page = (html){where};
    if (holds_something_else(where))
        return complain_false(0, "--html would overwrite %s, which is no page", where);
    page->file = fopen(where, "we");
    if (!page->file)
        return complain_false(errno, "cannot write %s", where);
    begin_page(page->file, "Lockstep verdicts");
    return true;
}

/* Frees the text. `before` and `after` are markup. */
static void put(FILE *out, const char *before, char *text, const char *after) {
    if (text[0]) {
        fputs(before, out);
        write_markup_text(out, text + (text[0] == '\n'));
        fputs(after, out);
    }
    free(text);
}

void html_add(html *page, const case_result *result) {
    FILE *out = page->file;
    const verdict *v = &result->ruling.verdict;
    put(out, "<article><h2>", printable(result->path), "</h2>\n");
    if (v->outcome == OUTCOME_OK)
        fprintf(out, "<p class=good><b>It agrees%s.</b> The check would notice %s.</p>\n",
                has_trusted_nodes(&result->notes) ? ", apart from the nodes that were trusted" : "",
                format_least_error(v->least_error).text);
    else
        put(out, "<p class=bad><b>", ruling_headline(&result->ruling), "</b></p>\n");
    put(out, "<pre>", result_account(result), "</pre>\n");
    if (result->nodes || v->model.has_spread)
        draw_nodes(out, result->nodes, result->node_count, &v->model);
    if (result->nodes)
        tabulate_nodes(out, result->nodes, result->node_count);
    if (v->outcome != OUTCOME_OK)
        put(out, "<pre>", ruling_report(&result->ruling, result->path), "</pre>\n");
    fputs("</article>\n", out);
}

bool html_close(html *page, const work_order *order, const tally *counts) {
    FILE *out = page->file;
    put(out, "<p class=bad>This run is no pass: ", printable(counts->gap), "</p>\n");
    put(out, "<p class=faint>", printable(order->info->name), " against ref, under the contract ");
    put(out, "", printable(order->contract_name ? order->contract_name : "strict"), ".</p>\n");
    bool is_written = !ferror(out);
    return (fclose(out) == 0 && is_written) || complain_false(errno, "cannot write %s", page->path);
}
