#include "oracle/backends/region.h"

#include "lib/tensor/poison.h"
#include "lib/tensor/storage.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <wchar.h>
#include <xxhash.h>

enum {
    MARGIN_BYTES = 256, /* The margin at an end of the region that has no guard page. */
};

/* How much must be added to `bytes` to reach a multiple of `alignment`, a power of two. */
static size_t to_align(size_t bytes, size_t alignment) {
    return -bytes & (alignment - 1);
}

static size_t total_bytes(const region *memory) {
    return memory->lead + memory->span + memory->trail;
}

/* `first` is how many bytes into the span the tensor's first cell lies. */
static void allocate(region *memory, const placing *where, size_t first) {
    size_t size = memory->cell_size;
    size_t alignment = (size_t)where->alignment > size ? (size_t)where->alignment : size;
    size_t slack = memory->slack + to_align(memory->slack, size);
    memory->lead = to_align(first, alignment);
    if (where->side == FENCE_NONE) {
        memory->lead += (size_t)where->offset * size & -alignment;
        memory->trail = slack + to_align(memory->lead + memory->span + slack, sizeof(float));
        memory->storage = (char *)ls_storage_new((int64_t)(total_bytes(memory) / sizeof(float)));
        return;
    }
    size_t from_first = memory->span - first;
    if (where->side != FENCE_BEFORE)
        memory->lead = MARGIN_BYTES;
    if (where->side == FENCE_BEFORE)
        memory->trail = slack + MARGIN_BYTES;
    else if (where->side == FENCE_AFTER)
        memory->trail = slack + to_align(from_first + slack, alignment);
    else
        memory->trail = to_align(from_first, alignment) + (size_t)getpagesize();
    memory->fenced = pages_take(total_bytes(memory));
    if (memory->fenced.start)
        memory->storage = where->side == FENCE_BEFORE ? memory->fenced.start
                                                      : memory->fenced.end - total_bytes(memory);
}

static void fill_storage(const region *memory) {
    static_assert(sizeof(wchar_t) == sizeof(float), "wmemset fills words");
    size_t bytes = total_bytes(memory);
    if (memory->cell_size == sizeof(wchar_t)) {
        wmemset((wchar_t *)memory->storage, (wchar_t)memory->fill, bytes / sizeof(wchar_t));
        return;
    }
    memcpy(memory->storage, &memory->fill, memory->cell_size);
    for (size_t done = memory->cell_size; done < bytes; done *= 2)
        memcpy(memory->storage + done, memory->storage, done < bytes - done ? done : bytes - done);
}

static void poison_margins(const region *memory, bool is_poisoned) {
    const char *after_slack = memory->storage + memory->lead + memory->span + memory->slack;
    if (is_poisoned) {
        LS_POISON(memory->storage, memory->lead);
        LS_POISON(after_slack, memory->trail - memory->slack);
        return;
    }
    LS_UNPOISON(memory->storage, memory->lead);
    LS_UNPOISON(after_slack, memory->trail - memory->slack);
}

static bool protect_last_page(const region *memory, int access) {
    size_t page = (size_t)getpagesize();
    return mprotect(memory->fenced.end - page, page, access) == 0;
}

bool region_open(region *memory, const footprint *taken, size_t cell_size, const placing *where,
                 uint64_t fill) {
    *memory = (region){.span = (size_t)taken->span * cell_size,
                       .slack = (size_t)where->slack,
                       .cell_size = cell_size,
                       .fill = fill};
    if (taken->span == 0)
        return true;
    size_t first = (size_t)taken->first * cell_size;
    allocate(memory, where, first);
    if (!memory->storage)
        return false;
    fill_storage(memory);
    poison_margins(memory, true);
    memory->data = memory->storage + memory->lead + first;
    memory->ends_read_only = where->side == FENCE_READ_ONLY;
    return !memory->ends_read_only || protect_last_page(memory, PROT_READ);
}

void region_close(region *memory) {
    if (memory->fenced.start) {
        poison_margins(memory, false);
        // Pages that stay read-only must never be handed out again.
        if (!memory->ends_read_only || protect_last_page(memory, PROT_READ | PROT_WRITE))
            pages_give_back(memory->fenced);
    } else {
        free(memory->storage);
    }
    *memory = (region){0};
}

uint64_t region_digest(const region *memory) {
    return XXH3_64bits(memory->storage ? memory->storage + memory->lead : NULL, memory->span);
}

/* The first cell is the fill, and each later one is like the one before. */
static bool is_all_fill(const region *memory, const char *start, size_t bytes) {
    size_t size = memory->cell_size;
    return bytes == 0 || (memcmp(start, &memory->fill, size) == 0 &&
                          memcmp(start, start + size, bytes - size) == 0);
}

bool region_margins_are_clean(const region *memory) {
    if (!memory->storage)
        return true;
    bool clean = memory->fenced.start ||
                 ls_storage_padding_is_clean((const float *)memory->storage,
                                             (int64_t)(total_bytes(memory) / sizeof(float)));
    poison_margins(memory, false);
    clean = clean && is_all_fill(memory, memory->storage, memory->lead) &&
            is_all_fill(memory, memory->storage + memory->lead + memory->span, memory->trail);
    poison_margins(memory, true);
    return clean;
}

bool region_holds_fill(const region *memory, int64_t cell) {
    const char *at = memory->storage + memory->lead + (size_t)cell * memory->cell_size;
    return *at == (char)memory->fill && memcmp(at, &memory->fill, memory->cell_size) == 0;
}

int64_t region_next_fill(const region *memory, int64_t cell) {
    int64_t count = (int64_t)(memory->span / memory->cell_size);
    while (cell < count && !region_holds_fill(memory, cell))
        cell++;
    return cell;
}
