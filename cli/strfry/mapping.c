#include "cli/strfry/mapping.h"

#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum {
    /* More than strfry takes between two beats. */
    RECORDS_AHEAD = 16384
};

static const size_t full_size = (1 + (size_t)RECEIPTS_MAX) * sizeof(struct receipt);

/* A file that is cut short, or a disk that fails, must cost a receipt and not the plugin. */
static _Thread_local sigjmp_buf *volatile escape;

static void on_bus_error(int number)
{
    if (escape)
        siglongjmp(*escape, 1);
    signal(number, SIG_DFL);
    raise(number);
}

void mapping_extend(struct mapping *mapping, int file)
{
    struct receipt_header header;
    struct stat facts;
    mapping->room = 0;
    if (!receipt_file_header(file, &header))
        return;
    if (!mapping->header) {
        void *bytes = mmap(NULL, full_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        if (bytes == MAP_FAILED)
            return;
        mapping->header = bytes;
        sigaction(SIGBUS, &(struct sigaction){.sa_handler = on_bus_error, .sa_flags = SA_NODEFER},
                  NULL);
    }
    int64_t wanted = (header.next / RECORDS_AHEAD + 2) * RECORDS_AHEAD;
    if (wanted > RECEIPTS_MAX)
        wanted = RECEIPTS_MAX;
    off_t size = (off_t)sizeof(struct receipt) * (1 + wanted);
    if (fstat(file, &facts) == 0 &&
        (facts.st_size >= size || fallocate(file, 0, facts.st_size, size - facts.st_size) == 0))
        mapping->room = wanted;
}

static bool append(const struct mapping *mapping, const struct receipt *receipt)
{
    struct receipt_header header = *mapping->header;
    if (!receipt_header_is_sound(&header) || header.next % RECEIPTS_MAX >= mapping->room)
        return false;
    ((struct receipt *)(mapping->header + 1))[header.next % RECEIPTS_MAX] = *receipt;
    atomic_store((_Atomic int64_t *)&mapping->header->next, header.next + 1);
    return true;
}

bool mapping_append(struct mapping *mapping, const struct receipt *receipt)
{
    sigjmp_buf here;
    if (mapping->room == 0)
        return false;
    if (sigsetjmp(here, 0) != 0) {
        escape = NULL;
        mapping->room = 0;
        return false;
    }
    escape = &here;
    atomic_signal_fence(memory_order_seq_cst);
    bool appended = append(mapping, receipt);
    escape = NULL;
    return appended;
}

void mapping_finish(struct mapping *mapping)
{
    if (mapping->header)
        munmap(mapping->header, full_size);
    *mapping = (struct mapping){0};
}
