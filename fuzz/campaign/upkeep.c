#include "fuzz/campaign/upkeep.h"

#include "fuzz/campaign/fuzzers.h"
#include "fuzz/campaign/large.h"
#include "fuzz/campaign/messages.h"
#include "oracle/support/process_tree.h"

#include <errno.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define FUZZER_BYTES 0x1p31

enum {
    MOST_LOG_BYTES = 1 << 20,
    MOST_KILLING_ROUNDS = 200,
};

void adopt_orphans(void) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

static bool is_orphan(const campaign *c, const process_entry *entry) {
    bool is_own = entry->pid == c->triager.pid;
    for (const fuzzer *f = c->fuzzers; f < c->fuzzers + c->fuzzer_count; f++)
        is_own |= entry->pid == f->pid;
    return entry->parent == getpid() && !is_own;
}

void watch_processes(campaign *c) {
    process_tree tree = process_tree_read();
    c->memory_mib = process_tree_bytes(&tree, getpid()) / 0x1p20;
    for (const process_entry *each = tree.entries; each < tree.entries + tree.count; each++)
        if (each->has_exited && is_orphan(c, each))
            waitpid(each->pid, NULL, WNOHANG);
    for (fuzzer *f = c->fuzzers; f < c->fuzzers + c->fuzzer_count; f++) {
        double bytes = f->pid ? process_tree_bytes(&tree, f->pid) : 0;
        if (bytes <= FUZZER_BYTES + (f->kind == FUZZER_LARGE ? LARGE_CASE_BYTES : 0))
            continue;
        say(c, "restarting %s, which has grown to %.0f MiB", title_of_fuzzer(f).text,
            bytes / 0x1p20);
        c->memory_restarts++;
        fuzzer_stop(c, f);
    }
    process_tree_free(&tree);
}

void tend_files(campaign *c) {
    for (fuzzer *f = c->fuzzers; f < c->fuzzers + c->fuzzer_count; f++) {
        if (!f->pid)
            continue;
        fuzzer_share_finds(c, f);
        struct stat status;
        path log = path_of("%s/log", f->home.text);
        if (stat(log.text, &status) == 0 && status.st_size > MOST_LOG_BYTES &&
            truncate(log.text, 0) != 0)
            report_trouble(c, "cannot empty %s: %s", log.text, strerror(errno));
    }
}

/* Killing takes several rounds, since a process may fork between being listed and being killed. */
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
