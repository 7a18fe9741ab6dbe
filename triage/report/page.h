/* What Lockstep's HTML pages share. They run no script and load nothing. */
#pragma once

#include <stdio.h>

/* Writes all up to the first heading. `title` is markup. */
void begin_page(FILE *out, const char *title);
