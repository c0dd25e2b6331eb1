#include "cli/strfry/receipts.h"

#include "base/clock.h"
#include "cli/strfry/mapping.h"
#include "validator/kinds.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/random.h>
#include <unistd.h>

enum {
    /* Another copy holds the lock for microseconds, unless it is frozen. */
    LOCK_TRIES = 200,
    LOCK_PAUSE_US = 100,
    /* Questions this close together were all waiting already. */
    BACK_TO_BACK_MS = 2,
    HELD_UP_MS = 1000
};

struct receipts {
    struct window window;
    pthread_t beater;
    bool beating;

    /* Of the questions that have come back to back; only the main thread's. */
    int64_t busy_since_ms, waited_ms, answered_ms;

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t stopping;
    bool stopped;
    struct receipt last;
    int file; /* or -1 */
    struct mapping mapping;
    bool failing; /* the last record was lost, and that was said */
    char path[];
};

static bool lock_file(const struct receipts *receipts)
{
    for (int tries = receipts->failing ? 1 : LOCK_TRIES;
         flock(receipts->file, LOCK_EX | LOCK_NB) != 0; usleep(LOCK_PAUSE_US))
        if (errno != EWOULDBLOCK || --tries == 0)
            return false;
    return true;
}

/* Beats go by system calls, which keep the file's date up for the daemon to see. */
static bool write_last(struct receipts *receipts)
{
    if (receipts->last.type == RECEIPT_BEAT)
        mapping_extend(&receipts->mapping, receipts->file);
    else if (mapping_append(&receipts->mapping, &receipts->last))
        return true;
    return receipt_file_append(receipts->file, &receipts->last);
}

/* With the mutex held. The caller has filled the union. */
static void append(struct receipts *receipts, enum receipt_type type)
{
    receipts->last.type = (uint8_t)type;
    receipts->last.at_ms = clock_now().wall_ms;
    receipts->last.count++;
    if (receipts->file < 0)
        return;
    bool written = lock_file(receipts) && write_last(receipts);
    if (!written && !receipts->failing)
        warn("cannot write receipts to %s, so sankid cannot judge games played now",
             receipts->path);
    flock(receipts->file, LOCK_UN);
    receipts->failing = !written;
}

/* The daemon may not have made the file yet, or may have made another. */
static void open_file(struct receipts *receipts)
{
    if (receipts->file >= 0 && receipt_file_is_at(receipts->file, receipts->path))
        return;
    mapping_finish(&receipts->mapping);
    if (receipts->file >= 0)
        close(receipts->file);
    receipts->file = open(receipts->path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (receipts->file < 0 && errno != ENOENT && !receipts->failing) {
        warn("cannot open %s, so sankid cannot judge games played now", receipts->path);
        receipts->failing = true;
    }
}

static void beat(struct receipts *receipts)
{
    open_file(receipts);
    receipts->last.admitted = (struct id){{0}};
    receipts->last.beat.past = (uint16_t)receipts->window.back;
    receipts->last.beat.future = (uint16_t)receipts->window.ahead;
    memcpy(receipts->last.beat.version, SANKID_VERSION, sizeof SANKID_VERSION);
    append(receipts, RECEIPT_BEAT);
}

static void *keep_beating(void *context)
{
    struct receipts *receipts = context;
    pthread_mutex_lock(&receipts->lock);
    while (!receipts->stopped) {
        struct timespec next;
        clock_gettime(CLOCK_MONOTONIC, &next);
        int64_t nanoseconds = next.tv_nsec + BEAT_INTERVAL_MS * INT64_C(1000000);
        next = (struct timespec){next.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
        pthread_cond_timedwait(&receipts->stopping, &receipts->lock, &next);
        beat(receipts);
    }
    pthread_mutex_unlock(&receipts->lock);
    return NULL;
}

struct receipts *receipts_create(const char *path, struct window window)
{
    struct receipts *receipts = malloc(sizeof *receipts + strlen(path) + 1);
    if (!receipts)
        return NULL;
    *receipts = (struct receipts){.window = window, .lock = PTHREAD_MUTEX_INITIALIZER, .file = -1};
    memcpy(receipts->path, path, strlen(path) + 1);
    (void)!getrandom(&receipts->last.process, sizeof receipts->last.process, 0);
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&receipts->stopping, &monotonic);
    pthread_condattr_destroy(&monotonic);
    return receipts;
}

void receipts_destroy(struct receipts *receipts)
{
    if (!receipts)
        return;
    pthread_mutex_lock(&receipts->lock);
    receipts->stopped = true;
    pthread_cond_signal(&receipts->stopping);
    pthread_mutex_unlock(&receipts->lock);
    if (receipts->beating)
        pthread_join(receipts->beater, NULL);
    mapping_finish(&receipts->mapping);
    if (receipts->file >= 0)
        close(receipts->file);
    free(receipts);
}

void receipts_begin(struct receipts *receipts, bool from_client)
{
    if (!receipts->beating) {
        receipts->last.serves_clients = from_client;
        beat(receipts);
        receipts->beating = pthread_create(&receipts->beater, NULL, keep_beating, receipts) == 0;
    }
    if (receipts->waited_ms > 0 && clock_now().wall_ms - receipts->answered_ms > BACK_TO_BACK_MS)
        receipts->waited_ms = 0;
}

/* strfry stores a batch only after its last answer, and meanwhile reads no move. */
void receipts_end(struct receipts *receipts, int64_t waited_ms)
{
    if (receipts->waited_ms + waited_ms == 0)
        return;
    receipts->answered_ms = clock_now().wall_ms;
    if (receipts->waited_ms == 0)
        receipts->busy_since_ms = receipts->answered_ms - waited_ms;
    receipts->waited_ms += waited_ms;
    if (waited_ms == 0 || receipts->waited_ms <= HELD_UP_MS)
        return;
    pthread_mutex_lock(&receipts->lock);
    receipts->last.held_up_since_ms = receipts->busy_since_ms;
    append(receipts, RECEIPT_HELD_UP);
    pthread_mutex_unlock(&receipts->lock);
}

void receipts_admit(struct receipts *receipts, const struct event *event)
{
    struct id subject = event_subject(event);
    pthread_mutex_lock(&receipts->lock);
    if (receipts->file < 0)
        beat(receipts);
    receipts->last.admitted = event->id;
    receipts->last.origin = receipt_origin(&subject, &event->pubkey);
    append(receipts, RECEIPT_ADMITTED);
    pthread_mutex_unlock(&receipts->lock);
}

uint32_t receipts_answer_probe(struct receipts *receipts)
{
    pthread_mutex_lock(&receipts->lock);
    /* Anyone may send probes, so they must not fill the ring. */
    if (receipts->file < 0 || clock_now().wall_ms / 1000 != receipts->last.at_ms / 1000)
        beat(receipts);
    pthread_mutex_unlock(&receipts->lock);
    return receipts->last.process;
}
