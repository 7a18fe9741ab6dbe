/* Whether more threads pay. On busy cores a parallel region can take a hundred times as long as one
 * thread would, because OpenMP spins at its barrier for a thread that has no core.
 *
 * So each calling thread keeps a balance of the time that its regions have saved. While that is
 * negative it works alone, and a sixteenth of the time that it so spends goes to repay it. Trying
 * again therefore costs about a sixteenth, however busy the cores stay. */
#pragma once

#include <stdbool.h>

bool ls_backoff_is_on(void);

/* Records a parallel region that took `seconds`. `alone` holds each thread's estimate of how long
 * it would have taken by itself. The least counts, since the others may have lost their cores. */
void ls_backoff_after_region(double seconds, const float *alone, int threads);

void ls_backoff_after_working_alone(double seconds);
