#include "triage/report/omissions.h"

#include "oracle/check/record.h"
#include "oracle/check/verdict.h"

#include <string.h>

words_of_record describe_exclusions(const json_t *campaign) {
    const json_t *excluded = json_object_get(campaign, "excluded");
    words_of_record words = {""};
    for (size_t i = 0; json_is_string(json_array_get(excluded, i)); i++) {
        if (i == 0)
            append_name(words.text, sizeof words.text, "not tested, as --exclude asks:");
        append_name(words.text, sizeof words.text, json_string_value(json_array_get(excluded, i)));
    }
    return words;
}

words_of_record describe_failures(const json_t *campaign) {
    static const struct {
        const char *key, *phrase;
    } fates[] = {
        {"saved", "saved for triage"},
        {"repeated", "dropped as repeats"},
        {"crowded_out", "dropped as variations while too many were waiting"},
        {"lost", "of a new kind that could not be saved"},
    };
    const json_t *failures = json_object_get(campaign, "failures");
    words_of_record words = {""};
    for (size_t i = 0; i < sizeof fates / sizeof *fates; i++) {
        size_t used = strlen(words.text);
        double count = number_at(failures, fates[i].key);
        if (count > 0)
            snprintf(words.text + used, sizeof words.text - used, "%s%.0f %s",
                     used > 0 ? ", " : "failing inputs: ", count, fates[i].phrase);
    }
    return words;
}
