/* Choosing the cores that a command runs on. */
#pragma once

/* Keeps this process and its children to `jobs` of the cores that it may use, or to all for 0.
 * Returns how many that is. */
int keep_to_cores(int jobs);
