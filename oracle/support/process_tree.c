#include "oracle/support/process_tree.h"

#include "oracle/support/files.h"
#include "oracle/support/status.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    /* Fields of /proc/PID/stat, counted from the first after the command's name. */
    FIELD_PARENT = 1,
    FIELD_RESIDENT_PAGES = 21,
};

static bool read_entry(const char *name, process_entry *entry) {
    char line[1024];
    pid_t pid = (pid_t)strtol(name, NULL, 10);
    FILE *in = pid > 0 ? fopen(path_of("/proc/%s/stat", name).text, "re") : NULL;
    if (!in)
        return false;
    line[fread(line, 1, sizeof line - 1, in)] = '\0';
    fclose(in);
    const char *field = strrchr(line, ')');
    *entry = (process_entry){pid, .has_exited = field && strncmp(field, ") Z", 3) == 0};
    for (int i = 0; field && (field = strchr(field + 1, ' ')); i++) {
        if (i == FIELD_PARENT)
            entry->parent = (pid_t)strtol(field, NULL, 10);
        if (i == FIELD_RESIDENT_PAGES) {
            entry->resident_bytes = strtod(field, NULL) * (double)sysconf(_SC_PAGESIZE);
            return true;
        }
    }
    return false;
}

static int by_pid(const void *a, const void *b) {
    return ((const process_entry *)a)->pid - ((const process_entry *)b)->pid;
}

process_tree process_tree_read(void) {
    listing list = folder_list("/proc");
    process_tree tree = {required(calloc((size_t)list.count + 1, sizeof(process_entry))), 0};
    for (int i = 0; i < list.count; i++)
        tree.count += read_entry(list.entries[i]->d_name, &tree.entries[tree.count]);
    listing_free(&list);
    qsort(tree.entries, tree.count, sizeof *tree.entries, by_pid);
    return tree;
}

void process_tree_free(process_tree *tree) {
    free(tree->entries);
    *tree = (process_tree){0};
}

/* The walk is bounded: the entries are not read all at once, so a reused pid could form a cycle. */
static bool descends_from(const process_tree *tree, const process_entry *entry, pid_t root) {
    for (size_t steps = 0; entry && steps < tree->count; steps++) {
        if (entry->parent == root)
            return true;
        entry = bsearch(&(process_entry){.pid = entry->parent}, tree->entries, tree->count,
                        sizeof *entry, by_pid);
    }
    return false;
}

double process_tree_bytes(const process_tree *tree, pid_t root) {
    double bytes = 0;
    for (const process_entry *each = tree->entries; each < tree->entries + tree->count; each++)
        bytes += each->pid == root || descends_from(tree, each, root) ? each->resident_bytes : 0;
    return bytes;
}

size_t process_tree_kill(const process_tree *tree, pid_t root) {
    size_t killed = 0;
    for (const process_entry *each = tree->entries; each < tree->entries + tree->count; each++)
        if (!each->has_exited && descends_from(tree, each, root))
            killed += kill(each->pid, SIGKILL) == 0;
    return killed;
}
