#include "cli/strfry/memory.h"

#include "base/sha256.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

/* A cell is 32 bits of a salted digest above 32 of time, so no process ever waits for another. */
typedef _Atomic uint64_t row[MEMORY_COLUMNS];

/* All zeros is empty. */
struct tables {
    row evidence[MEMORY_ROWS];
    row doomed[MEMORY_ROWS];
    _Atomic uint64_t salt;
    _Atomic uint64_t forgotten; /* the time of the latest evidence that lost its cell */
};

struct place {
    size_t row;
    uint64_t mark;
};

static struct tables *map(int flags, int descriptor)
{
    void *bytes = mmap(NULL, sizeof(struct tables), PROT_READ | PROT_WRITE, flags, descriptor, 0);
    return bytes == MAP_FAILED ? NULL : bytes;
}

static struct tables *map_file(const char *path, int flags)
{
    struct tables *tables = NULL;
    struct stat file;
    int descriptor = open(path, flags | O_RDWR | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (descriptor >= 0 && fstat(descriptor, &file) == 0) {
        /* Some other file is left alone. Space is reserved, or a full disk would be a SIGBUS. */
        if (file.st_size != 0 && file.st_size != sizeof *tables)
            errno = EEXIST;
        else if (ftruncate(descriptor, sizeof *tables) == 0 &&
                 (errno = posix_fallocate(descriptor, 0, sizeof *tables)) == 0)
            tables = map(MAP_SHARED, descriptor);
    }
    if (descriptor >= 0)
        close(descriptor);
    return tables;
}

bool memory_init(struct memory *memory, const char *path)
{
    *memory = (struct memory){.tables = path ? map_file(path, O_CREAT) : NULL};
    memory->shared = memory->tables;
    memory->file_missing = path && !memory->tables;
    if (memory->file_missing)
        warn("deletions by id are refused, since the memory cannot be kept in %s", path);
    if (!memory->tables)
        memory->tables = map(MAP_PRIVATE | MAP_ANONYMOUS, -1);
    uint64_t salt;
    if (!memory->tables || getrandom(&salt, sizeof salt, 0) != sizeof salt)
        return false;
    memory->harmless[0].seed = memory->harmless[1].seed = salt;
    atomic_compare_exchange_strong(&memory->tables->salt, &(uint64_t){0}, salt | 1);
    return true;
}

void memory_share(struct memory *memory, const char *path)
{
    struct tables *own = memory->tables;
    struct tables *shared = map_file(path, 0);
    if (!shared)
        return;
    atomic_compare_exchange_strong(&shared->salt, &(uint64_t){0}, own->salt);
    /* What we knew is not carried over. */
    if (memory->last_added > shared->forgotten)
        shared->forgotten = memory->last_added;
    munmap(own, sizeof *own);
    memory->tables = shared;
    memory->shared = true;
}

void memory_finish(struct memory *memory)
{
    if (memory->tables)
        munmap(memory->tables, sizeof *memory->tables);
    id_map_finish(&memory->harmless[0]);
    id_map_finish(&memory->harmless[1]);
}

static struct place place_of(const struct memory *memory, const struct id *id,
                             const struct id *author)
{
    struct {
        uint64_t salt;
        struct id id, author;
    } key = {memory->tables->salt, *id, author ? *author : *id};
    uint64_t words[2];
    struct id digest = sha256(&key, author ? sizeof key : sizeof key - sizeof key.author);
    memcpy(words, digest.bytes, sizeof words);
    return (struct place){words[0] % MEMORY_ROWS, words[1] % UINT32_MAX + 1};
}

static bool has(row *table, struct place place)
{
    for (size_t i = 0; i < MEMORY_COLUMNS; i++)
        if (table[place.row][i] >> 32 == place.mark)
            return true;
    return false;
}

/* The cell that has the mark, or else the oldest, and what it holds. */
static _Atomic uint64_t *cell_for(row *table, struct place place, uint64_t *held)
{
    _Atomic uint64_t *cells = table[place.row];
    _Atomic uint64_t *chosen = cells;
    *held = *chosen;
    for (size_t i = 1; i < MEMORY_COLUMNS && *held >> 32 != place.mark; i++) {
        uint64_t value = cells[i];
        if (value >> 32 == place.mark || (uint32_t)value < (uint32_t)*held) {
            chosen = &cells[i];
            *held = value;
        }
    }
    return chosen;
}

/* The time of the entry that taking this cell would lose; 0 if none. */
static uint32_t time_lost(uint64_t held, struct place place)
{
    return held >> 32 == place.mark ? 0 : (uint32_t)held;
}

static bool is_recent(uint64_t time, int64_t now)
{
    return time > 0 && (int64_t)time + MEMORY_SECONDS >= now;
}

void memory_add_evidence(struct memory *memory, const struct id *id, int64_t now)
{
    struct tables *tables = memory->tables;
    memory->last_added = (uint32_t)now;
    struct place place = place_of(memory, id, NULL);
    _Atomic uint64_t *cell;
    uint64_t held;
    do {
        cell = cell_for(tables->evidence, place, &held);
        uint64_t lost = time_lost(held, place);
        uint64_t known = tables->forgotten;
        while (known < lost && !atomic_compare_exchange_weak(&tables->forgotten, &known, lost))
            continue;
    } while (!atomic_compare_exchange_strong(cell, &held, place.mark << 32 | (uint32_t)now));
}

bool memory_has_evidence(const struct memory *memory, const struct id *id)
{
    return has(memory->tables->evidence, place_of(memory, id, NULL));
}

bool memory_is_complete(const struct memory *memory, int64_t now)
{
    return !memory->file_missing && !is_recent(memory->tables->forgotten, now);
}

bool memory_add_doomed(struct memory *memory, const struct id *id, const struct id *author,
                       int64_t now)
{
    struct place place = place_of(memory, id, author);
    _Atomic uint64_t *cell;
    uint64_t held;
    do {
        cell = cell_for(memory->tables->doomed, place, &held);
        if (is_recent(time_lost(held, place), now))
            return false;
    } while (!atomic_compare_exchange_strong(cell, &held, place.mark << 32 | (uint32_t)now));
    return true;
}

bool memory_has_doomed(const struct memory *memory, const struct id *id, const struct id *author)
{
    return has(memory->tables->doomed, place_of(memory, id, author));
}

void memory_add_harmless(struct memory *memory, const struct id *id)
{
    if (memory->harmless[0].count >= MEMORY_HARMLESS) {
        struct id_map oldest = memory->harmless[1];
        id_map_clear(&oldest);
        memory->harmless[1] = memory->harmless[0];
        memory->harmless[0] = oldest;
    }
    id_map_put(&memory->harmless[0], id, 1);
}

bool memory_has_harmless(const struct memory *memory, const struct id *id)
{
    return id_map_get(&memory->harmless[0], id) || id_map_get(&memory->harmless[1], id);
}
