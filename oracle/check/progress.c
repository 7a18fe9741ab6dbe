#include "oracle/check/progress.h"

void progress_enter(progress *watched, stage next, const actor *by) {
    if (!watched)
        return;
    watched->since = seconds_now();
    watched->by = by ? *by : (actor){.direct = false};
    watched->stage = next;
}

void progress_report(progress *watched, check_step step, double done) {
    if (!watched)
        return;
    watched->step = step;
    watched->done = done;
}
