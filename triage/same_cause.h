/* Whether two findings have one cause. Their records alone decide that, so that folders can be
 * merged without their backend. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

bool have_same_cause(const json_t *filed, const json_t *newcomer);
