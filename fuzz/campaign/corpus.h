/* A campaign's corpus: a folder of inputs for each target, which both engines read. libFuzzer adds
 * to it by itself. Each function that fails says why on stderr. */
#pragma once

#include "fuzz/campaign/folder.h"
#include "fuzz/campaign/plan.h"

/* Makes the planned targets' folders, with the seeds and a few generated cases in them. */
bool corpus_prepare(const campaign_folder *folder, const campaign_plan *plan);

/* Copies what AFL++ has found by itself, from entry `*next` of its queue on. While it runs, the
 * last entry may be unfinished and is left. */
void corpus_take_from_afl(const char *queue, const char *corpus, long *next, bool is_running);

size_t corpus_size(const campaign_folder *folder);

/* Saves an input in a target's corpus, unless it is there. */
bool corpus_add(const char *corpus, const char *text, size_t length);
