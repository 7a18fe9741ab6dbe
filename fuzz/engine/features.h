/* Coverage in a tensor runtime's own terms. Code coverage says little about branch-free vector
 * code, and neither engine sees a float comparison. */
#pragma once

#include "fuzz/board/board.h"
#include "oracle/check/trial.h"

/* Op against slot pair, rank, tail, forks, set-up, layouts, operand classes and the op before it.
 */
void note_features(campaign_board *shared, const trial *t);

/* Op against the kind of its refusal. */
void note_refusal(campaign_board *shared, const test_case *c, ls_status refusal, int64_t node);
