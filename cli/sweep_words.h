/* The options of `oracle sweep` that choose its words. Each function ends the command with a usage
 * error if its text is invalid. */
#pragma once

#include "oracle/sweep/run/plan.h"

#include <argp.h>

#define USUAL_PARTNERS "0,-0,1,-1,3,1e-45,1.1754944e-38,3.4028235e38,inf,-inf,nan,0xffa00001"
#define USUAL_I32_PARTNERS "0,1,-1,3,65536,2147483647,-2147483648"

ls_type parse_sweep_type(const char *option, const char *name, struct argp_state *state);
float parse_sweep_word(const char *option, ls_type type, const char *text,
                       struct argp_state *state);

/* These two write into their text. */
word_range parse_range(ls_type type, char *text, struct argp_state *state);
void parse_partners(sweep_plan *plan, char *list, struct argp_state *state);
