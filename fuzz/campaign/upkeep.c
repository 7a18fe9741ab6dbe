#include "fuzz/campaign/upkeep.h"

#include "fuzz/campaign/lanes.h"
#include "fuzz/campaign/large.h"
#include "fuzz/campaign/voice.h"
#include "oracle/support/process_tree.h"

#include <errno.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define LANE_BYTES 0x1p31

enum {
    MOST_LOG_BYTES = 1 << 20,
    MOST_KILLING_ROUNDS = 200,
};

void adopt_orphans(void) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

static bool is_orphan(const campaign *c, const process_entry *entry) {
    bool is_own = entry->pid == c->triager;
    for (const lane *l = c->lanes; l < c->lanes + c->lane_count; l++)
        is_own |= entry->pid == l->pid;
    return entry->parent == getpid() && !is_own;
}

void watch_processes(campaign *c) {
    process_tree tree = process_tree_read();
    c->memory_mib = process_tree_bytes(&tree, getpid()) / 0x1p20;
    for (const process_entry *each = tree.entries; each < tree.entries + tree.count; each++)
        if (each->has_exited && is_orphan(c, each))
            waitpid(each->pid, NULL, WNOHANG);
    for (lane *l = c->lanes; l < c->lanes + c->lane_count; l++) {
        double bytes = l->pid ? process_tree_bytes(&tree, l->pid) : 0;
        if (bytes <= LANE_BYTES + (l->kind == LANE_LARGE ? LARGE_CASE_BYTES : 0))
            continue;
        say(c, "restarting %s, which has grown to %.0f MiB", title_of_lane(l).text, bytes / 0x1p20);
        c->memory_restarts++;
        lane_stop(c, l);
    }
    process_tree_free(&tree);
}

void tend_files(campaign *c) {
    for (lane *l = c->lanes; l < c->lanes + c->lane_count; l++) {
        if (!l->pid)
            continue;
        lane_share_finds(c, l);
        struct stat status;
        path log = path_of("%s/log", l->home.text);
        if (stat(log.text, &status) == 0 && status.st_size > MOST_LOG_BYTES &&
            truncate(log.text, 0) != 0)
            report_trouble(c, "cannot empty %s: %s", log.text, strerror(errno));
    }
}

/* A process may fork between being listed and being killed. */
void kill_descendants(void) {
    size_t alive = 1;
    for (int round = 0; alive > 0 && round < MOST_KILLING_ROUNDS; round++) {
        process_tree tree = process_tree_read();
        alive = process_tree_kill(&tree, getpid());
        process_tree_free(&tree);
        usleep(alive > 0 ? 5000 : 0);
        while (waitpid(-1, NULL, WNOHANG) > 0) {
        }
    }
}
