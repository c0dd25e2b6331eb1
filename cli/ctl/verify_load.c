/*
 * The reading thread fills a ring of batches. Any thread checks one, and the reading thread files
 * them in order, so that the record and the reports do not depend on who was quicker.
 */
#include "cli/ctl/verify_load.h"

#include "base/cores.h"
#include "base/id_map.h"
#include "nostr/keys.h"
#include "nostr/packed.h"
#include "validator/kinds.h"

#include <err.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/random.h>

enum {
    BATCH_SIZE = 64,
    BATCHES_PER_THREAD = 8
};

struct entry {
    struct packed_head head;
    struct id subject;
    struct dump_place place;
    size_t packed_end;
    uint16_t kind;
    bool repeats; /* an entry further ahead in the ring, whose check will do for both */
    bool genuine;
};

struct batch {
    struct entry entries[BATCH_SIZE];
    size_t count;
    struct buffer packed;
    bool checked;
};

struct loader {
    struct dump *dump;
    struct dump_reader *reader;
    struct verifier *verifier; /* the reading thread's */
    struct id_map in_ring;     /* to the entry */
    struct batch *ring;
    size_t ring_size;

    pthread_mutex_t lock;
    pthread_cond_t was_filled, was_checked;
    size_t filed, claimed, filled; /* counts of batches */
    bool closed;
};

static struct batch *batch_at(const struct loader *loader, size_t number)
{
    return &loader->ring[number % loader->ring_size];
}

/* Called with the lock held. False when no batch is waiting. */
static bool check_one(struct loader *loader, struct verifier *verifier)
{
    if (loader->claimed == loader->filled)
        return false;
    struct batch *batch = batch_at(loader, loader->claimed++);
    pthread_mutex_unlock(&loader->lock);
    for (size_t i = 0; i < batch->count; i++) {
        struct entry *entry = &batch->entries[i];
        entry->genuine = !entry->repeats && verifier_check(verifier, &entry->head.id,
                                                           &entry->head.pubkey, entry->head.sig);
    }
    pthread_mutex_lock(&loader->lock);
    batch->checked = true;
    pthread_cond_signal(&loader->was_checked);
    return true;
}

static void *check_all(void *context)
{
    struct loader *loader = context;
    struct verifier *verifier = verifier_create();
    pthread_mutex_lock(&loader->lock);
    while (verifier && !loader->closed)
        if (!check_one(loader, verifier))
            pthread_cond_wait(&loader->was_filled, &loader->lock);
    pthread_mutex_unlock(&loader->lock);
    verifier_destroy(verifier);
    return NULL;
}

static bool is_recorded(const struct loader *loader, const struct id *id, const uint8_t *sig)
{
    const uint8_t *recorded = dump_signature(loader->dump, id);
    return recorded && memcmp(recorded, sig, SIGNATURE_SIZE) == 0;
}

static bool out_of_memory(void)
{
    warnx("out of memory");
    return false;
}

/* Files the oldest batch, and checks others while it waits for it. */
static bool file_one(struct loader *loader)
{
    struct batch *batch = batch_at(loader, loader->filed++);
    pthread_mutex_lock(&loader->lock);
    while (!batch->checked)
        if (!check_one(loader, loader->verifier))
            pthread_cond_wait(&loader->was_checked, &loader->lock);
    pthread_mutex_unlock(&loader->lock);

    size_t start = 0;
    for (size_t i = 0; i < batch->count; i++) {
        const struct entry *entry = &batch->entries[i];
        struct text packed = {batch->packed.bytes + start, entry->packed_end - start};
        start = entry->packed_end;
        if (id_map_get(&loader->in_ring, &entry->head.id) == (uintptr_t)entry)
            id_map_remove(&loader->in_ring, &entry->head.id);
        if (entry->genuine) {
            if (!dump_add_packed(loader->dump, packed, entry->kind, &entry->subject))
                return out_of_memory();
        } else if (!entry->repeats || !is_recorded(loader, &entry->head.id, entry->head.sig)) {
            struct damage_event unsigned_event = {entry->head.id, entry->head.pubkey,
                                                  entry->subject, entry->kind};
            damage_suspect_signature(loader->reader->damage, &unsigned_event, entry->place);
        }
    }
    batch->count = 0;
    batch->checked = false;
    buffer_clear(&batch->packed);
    return true;
}

static void batch_submit(struct loader *loader)
{
    pthread_mutex_lock(&loader->lock);
    loader->filled++;
    pthread_cond_signal(&loader->was_filled);
    pthread_mutex_unlock(&loader->lock);
}

static bool take(void *context, const struct event *event, struct dump_place place)
{
    struct loader *loader = context;
    if (!kind_is_sanki(event->kind) || is_recorded(loader, &event->id, event->sig))
        return true;
    struct batch *batch = batch_at(loader, loader->filled);
    struct entry *entry = &batch->entries[batch->count++];
    /* Only the first copy's signature can be the recorded one, so only it vouches for repeats. */
    const struct entry *first = (const void *)(uintptr_t)id_map_get(&loader->in_ring, &event->id);
    bool leads = !first && !dump_signature(loader->dump, &event->id);
    event_pack(event, &batch->packed);
    *entry = (struct entry){.head = {event->id, event->pubkey, {0}},
                            .subject = event_subject(event),
                            .place = place,
                            .packed_end = batch->packed.size,
                            .kind = event->kind,
                            .repeats =
                                first && memcmp(first->head.sig, event->sig, SIGNATURE_SIZE) == 0};
    memcpy(entry->head.sig, event->sig, SIGNATURE_SIZE);
    if (batch->packed.failed ||
        (leads && !id_map_put(&loader->in_ring, &event->id, (uintptr_t)entry)))
        return out_of_memory();
    if (batch->count < BATCH_SIZE)
        return true;
    batch_submit(loader);
    return loader->filled - loader->filed < loader->ring_size || file_one(loader);
}

static bool load(struct loader *loader, char *const *paths, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t events = loader->reader->events;
        if (!dump_read(loader->reader, paths[i]))
            return false;
        /* Perhaps an export that failed. */
        if (loader->reader->events == events)
            warnx("%s holds no event", strcmp(paths[i], "-") == 0 ? "standard input" : paths[i]);
    }
    batch_submit(loader);
    while (loader->filed < loader->filled)
        if (!file_one(loader))
            return false;
    return true;
}

bool verify_load(struct dump *dump, struct dump_reader *reader, char *const *paths, size_t count)
{
    size_t thread_count = usable_cores();
    struct loader loader = {.dump = dump,
                            .reader = reader,
                            .verifier = verifier_create(),
                            .ring = calloc(BATCHES_PER_THREAD * thread_count, sizeof(struct batch)),
                            .ring_size = BATCHES_PER_THREAD * thread_count,
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .was_filled = PTHREAD_COND_INITIALIZER,
                            .was_checked = PTHREAD_COND_INITIALIZER};
    (void)!getrandom(&loader.in_ring.seed, sizeof loader.in_ring.seed, 0);
    reader->take = take;
    reader->context = &loader;

    pthread_t threads[CORES_MAX];
    size_t started = 0;
    while (started + 1 < thread_count &&
           pthread_create(&threads[started], NULL, check_all, &loader) == 0)
        started++;
    bool loaded = loader.ring && loader.verifier ? load(&loader, paths, count) : out_of_memory();
    pthread_mutex_lock(&loader.lock);
    loader.closed = true;
    pthread_cond_broadcast(&loader.was_filled);
    pthread_mutex_unlock(&loader.lock);
    while (started > 0)
        pthread_join(threads[--started], NULL);

    for (size_t i = 0; loader.ring && i < loader.ring_size; i++)
        buffer_finish(&loader.ring[i].packed);
    free(loader.ring);
    id_map_finish(&loader.in_ring);
    verifier_destroy(loader.verifier);
    reader->context = NULL;
    return loaded;
}
