/* Getting OpenMP ready in a process that may well be killed. */
#pragma once

/* Call it before the first parallel region, and again after a fork. It starts no thread. */
void openmp_prepare(void);

/* Unless the user says otherwise, keeps the idle threads of this process and of its children from
 * spinning, which would take the cores from the others. Call it before OpenMP starts. */
void openmp_sleep_when_idle(void);

/* Undoes a user's OMP_PROC_BIND, which has tied this thread to one core as the program was loaded,
 * and would tie every process that it starts to that same core. */
void openmp_unbind(void);
