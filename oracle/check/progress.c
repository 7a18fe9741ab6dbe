#include "oracle/check/progress.h"

void progress_enter(progress *watched, stage next, const actor *by) {
    if (watched)
        *watched = (progress){next, seconds_now(), by ? *by : (actor){.direct = false}};
}
