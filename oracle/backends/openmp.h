/* Getting OpenMP ready in a process that may well be killed. */
#pragma once

/* Call it before the first parallel region, and again after a fork. It starts no thread. */
void openmp_prepare(void);

/* Unless the user says otherwise, keeps the idle threads of this process and of its children from
 * spinning, which would take the cores from the others. Call it before OpenMP starts. */
void openmp_sleep_when_idle(void);
