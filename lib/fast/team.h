/* How many threads it is safe to ask OpenMP for. OpenMP ends the process if it cannot make a
 * thread, and GCC's waits for ever, after fork(), for threads that stayed with the parent. */
#pragma once

/* Returns the size of the team for the calling thread's next parallel region: `wanted` if those
 * threads can be had, and at most `most`. A team is kept larger than wanted, because GCC's OpenMP
 * would end the spare threads and have to make them again. */
int ls_team_size(int wanted, int most);
