#include "triage/report/feedback.h"

#include "oracle/check/record.h"
#include "oracle/support/printable.h"
#include "triage/report/omissions.h"

static void write_paragraph(FILE *out, const char *source, words_of_record words) {
    if (!words.text[0])
        return;
    fputs("<p>", out);
    write_markup_text(out, source);
    fputs(": ", out);
    write_markup_text(out, words.text);
    fputs(".\n", out);
}

static void write_omissions_of(FILE *out, const char *source, const json_t *campaign) {
    write_paragraph(out, source, describe_exclusions(campaign));
    write_paragraph(out, source, describe_failures(campaign));
    const json_t *failures = json_object_get(campaign, "failures");
    if (number_at(failures, "waiting") > 0)
        fprintf(out, "<b class=bad>Not triaged yet: %.0f, of which %.0f are of new kinds.</b>\n",
                number_at(failures, "waiting"), number_at(failures, "waiting_of_new_kinds"));
}

void write_omissions(FILE *out, json_t *campaign) {
    write_omissions_of(out, "In this round", campaign);
    const char *name;
    json_t *entry;
    json_object_foreach(json_object_get(campaign, "merged"), name, entry) {
        write_omissions_of(out, name, entry);
    }
}

void write_backend_features(FILE *out, json_t *campaign) {
    json_t *groups = json_object_get(campaign, "backend_features");
    if (json_object_size(groups) == 0)
        return;
    fputs("<h2>Features of the backend reached</h2>\n<p>With how many of the graphs that it was "
          "asked about had each.\n<dl>\n",
          out);
    const char *group;
    const char *item;
    json_t *items;
    json_t *count;
    json_object_foreach(groups, group, items) {
        fputs("<dt><b>", out);
        write_markup_text(out, group);
        fputs("</b><dd>", out);
        json_object_foreach(items, item, count) {
            fputs("<code>", out);
            write_markup_text(out, item);
            fprintf(out, "</code>&nbsp;<span class=faint>%.0f</span>\n", json_number_value(count));
        }
    }
    fputs("</dl>\n", out);
}
