/* A campaign's folder. docs/campaigns.md says what it holds. Each function that fails says why on
 * stderr. */
#pragma once

#include "fuzz/targets/target.h"
#include "oracle/support/files.h"

typedef struct campaign_folder {
    path dir;   /* absolute */
    path inbox; /* failing inputs that await triage */
    path work;  /* the engines' own files, which last for one run */
    int lock;
    /* The engines inherit this lock, and hold it until the last of them is gone. */
    int engines_lock;
} campaign_folder;

/*
 * Creates the folder if need be, fails if another command has locked it, and waits for any engines
 * of a run that was killed.
 */
bool folder_open(campaign_folder *folder, const char *dir);
void folder_close(campaign_folder *folder);

bool folder_clear_work(const campaign_folder *folder);

/* Raw bytes are kept in a hidden folder, so that `oracle diff` on the campaign finds only cases. */
path corpus_path(const campaign_folder *folder, const fuzz_target *target);
