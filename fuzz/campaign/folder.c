#include "fuzz/campaign/folder.h"

#include "oracle/support/status.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define MOMENT 0.3 /* Seconds to wait for a campaign that was just killed to release its lock. */
#define ENGINES_SECONDS 20

bool folder_open(campaign_folder *folder, const char *dir) {
    *folder = (campaign_folder){.lock = -1, .engines_lock = -1};
    if (!folder_make(dir) || !realpath(dir, folder->dir.text))
        return complain_false(errno, "cannot use %s as a folder", dir);
    folder->inbox = path_of("%s/.lockstep/inbox", folder->dir.text);
    folder->work = path_of("%s/.lockstep/work", folder->dir.text);
    if (folder_make(folder->inbox.text))
        folder->lock = file_lock(path_of("%s/.lockstep/lock", dir).text, MOMENT);
    if (folder->lock >= 0)
        folder->engines_lock =
            file_lock(path_of("%s/.lockstep/engines", dir).text, ENGINES_SECONDS);
    if (folder->engines_lock >= 0)
        return true;
    if (errno == EWOULDBLOCK)
        return complain_false(0, "another campaign is running in %s", dir);
    return complain_false(errno, "cannot write in %s", dir);
}

void folder_close(campaign_folder *folder) {
    close(folder->engines_lock);
    close(folder->lock);
    folder->lock = folder->engines_lock = -1;
}

bool folder_clear_work(const campaign_folder *folder) {
    return (tree_remove(folder->work.text) && folder_make(folder->work.text)) ||
           complain_false(errno, "cannot make %s", folder->work.text);
}

path corpus_path(const campaign_folder *folder, const fuzz_target *target) {
    return path_of("%s/corpus/%s%s", folder->dir.text, target->cases ? "" : ".", target->name);
}
