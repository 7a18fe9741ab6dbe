/* The processes of this machine at one moment, to account for all that a child has started. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

typedef struct process_entry {
    pid_t pid, parent;
    bool has_exited; /* The process is a zombie. */
    double resident_bytes;
} process_entry;

typedef struct process_tree {
    process_entry *entries; /* in order of pid */
    size_t count;
} process_tree;

process_tree process_tree_read(void);
void process_tree_free(process_tree *tree);

/* Returns the resident bytes of a process and its descendants together. */
double process_tree_bytes(const process_tree *tree, pid_t root);

/* Kills the descendants of a process, but not that process. Returns how many were alive. */
size_t process_tree_kill(const process_tree *tree, pid_t root);
