/* What a campaign left out or did not triage, in the words of both its summary and its report. */
#pragma once

#include <jansson.h>

/* Empty if there is nothing to say. */
typedef struct words_of_record {
    char text[400];
} words_of_record;

/* Each takes the record of campaign.json, or an entry of its "merged". */
words_of_record describe_exclusions(const json_t *campaign);
words_of_record describe_failures(const json_t *campaign);
