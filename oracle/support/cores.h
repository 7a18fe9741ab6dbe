/* Choosing the cores that a command runs on. */
#pragma once

/* Keeps this process and its children to `jobs` of the cores that it may use, or to all for 0.
 * Returns how many that is. */
int keep_to_cores(int jobs);

/* Spins for a moment on each core that this process may use. Returns the least share of a core's
 * time that it got, which is near 1 on a quiet machine. */
double free_share_of_cores(void);
