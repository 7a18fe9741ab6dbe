#include "oracle/backends/pages.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    KEPT_SIZES = 9, /* 1, 2, 4 pages and so on */
    KEPT_OF_A_SIZE = 32,
};

static struct {
    int count;
    char *starts[KEPT_OF_A_SIZE];
} kept[KEPT_SIZES];

/* The least of the kept sizes that holds `bytes`, or KEPT_SIZES. */
static int size_for(size_t bytes, size_t page) {
    int size = 0;
    while (size < KEPT_SIZES && page << size < bytes)
        size++;
    return size;
}

pages pages_take(size_t bytes) {
    size_t page = (size_t)getpagesize();
    int size = size_for(bytes, page);
    bytes = size < KEPT_SIZES ? page << size : (bytes + page - 1) / page * page;
    if (size < KEPT_SIZES && kept[size].count > 0) {
        char *start = kept[size].starts[--kept[size].count];
        return (pages){start, start + bytes};
    }
    char *mapped = mmap(NULL, bytes + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        return (pages){0};
    if (mprotect(mapped + page, bytes, PROT_READ | PROT_WRITE) == 0)
        return (pages){mapped + page, mapped + page + bytes};
    munmap(mapped, bytes + 2 * page);
    return (pages){0};
}

void pages_give_back(pages used) {
    size_t page = (size_t)getpagesize();
    size_t bytes = (size_t)(used.end - used.start);
    int size = size_for(bytes, page);
    if (size < KEPT_SIZES && kept[size].count < KEPT_OF_A_SIZE)
        kept[size].starts[kept[size].count++] = used.start;
    else
        munmap(used.start - page, bytes + 2 * page);
}
