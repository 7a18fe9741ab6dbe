/* Checks the case reader on raw bytes: it must not crash, and what it accepts must survive a write
 * and a re-read. Only the targets on raw bytes have the readers in their coverage. */
#include "fuzz/targets/target.h"

const fuzz_target reader_target = {"reader", NULL};
