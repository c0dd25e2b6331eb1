#include "daemon/feed/stories.h"

#include "base/utf8.h"
#include "daemon/feed/page_documents.h"
#include "validator/library.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/random.h>

enum {
    STORIES_USUAL_MAX = 2048,
    TEXTS_SIZE_MAX = 32 << 20,
    SOURCE_BUCKETS = 1 << 14,

    /* A story that is slow to tell then rests, so that a flooded game delays no other. */
    SLOW_US = 5000,
    REST_FACTOR = 4,
    /* Pruning and changes of trust are not announced. */
    REFRESH_US = 30 * 1000 * 1000,
    RETRY_US = 1000 * 1000,
    DELAYED_US = 3 * 1000 * 1000
};

/* An id that a story was read from. */
struct source {
    lws_dll2_t in_bucket;
    struct id id;
    struct watched *watched;
};

struct watched {
    struct story story; /* first, so that each converts to the other */
    struct stories *stories;
    struct source *sources;
    size_t source_count;

    lws_dll2_t in_queue, in_holders;
    lws_sorted_usec_list_t timer; /* ends a rest, or brings a refresh */
    bool resting;
    bool due;              /* it is queued, or will be after its telling or its rest */
    lws_usec_t changed_at; /* 0 unless a change waits to be told */
};

/* One story is told at a time, so the public's other reads wait for one at most. */
struct telling {
    struct job job;
    bool running;
    struct watched *watched; /* NULL once it was released */
    lws_usec_t changed_at;

    struct id id;
    struct library *library;
    struct buffer text, sources;
    bool read;
    lws_usec_t took;
};

struct stories {
    const struct feed_parts *parts;
    story_listener *told;
    bool stopping;
    struct id_map by_id;
    lws_dll2_owner_t buckets[SOURCE_BUCKETS];

    /* They take turns, so that opening many stories does not hold up the moves in others. */
    lws_dll2_owner_t changed, requested;
    bool changed_went_last;
    struct telling telling;

    lws_dll2_owner_t holders; /* of a text, the one told longest ago first */
    size_t texts_size;
};

static lws_dll2_owner_t *bucket_of(struct stories *stories, const struct id *id)
{
    uint64_t hash = stories->by_id.seed;
    for (size_t at = 0; at < sizeof id->bytes; at += sizeof hash) {
        uint64_t word;
        memcpy(&word, id->bytes + at, sizeof word);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 32;
    }
    return &stories->buckets[hash % SOURCE_BUCKETS];
}

static void tell_next(struct stories *stories)
{
    struct telling *telling = &stories->telling;
    if (telling->running || stories->stopping)
        return;
    bool changed =
        stories->changed.head && !(stories->changed_went_last && stories->requested.head);
    lws_dll2_t *next = changed ? stories->changed.head : stories->requested.head;
    if (!next)
        return;
    struct watched *watched = lws_container_of(next, struct watched, in_queue);
    lws_dll2_remove(next);
    stories->changed_went_last = changed;
    telling->running = true;
    telling->watched = watched;
    telling->changed_at = watched->changed_at;
    telling->id = watched->story.id;
    telling->library = library_retain(*stories->parts->library);
    watched->changed_at = 0;
    watched->due = false;
    readers_submit(stories->parts->readers, &telling->job);
}

static void enqueue(struct watched *watched)
{
    struct stories *stories = watched->stories;
    lws_dll2_owner_t *queue = watched->changed_at ? &stories->changed : &stories->requested;
    watched->due = true;
    if (watched->resting || stories->telling.watched == watched || watched->in_queue.owner == queue)
        return;
    lws_dll2_remove(&watched->in_queue);
    lws_dll2_add_tail(&watched->in_queue, queue);
    tell_next(stories);
}

static void mark_changed(struct watched *watched)
{
    if (!watched->changed_at)
        watched->changed_at = lws_now_usecs();
    enqueue(watched);
}

static void on_timer(lws_sorted_usec_list_t *timer)
{
    struct watched *watched = lws_container_of(timer, struct watched, timer);
    bool rested = watched->resting;
    watched->resting = false;
    if (!rested || watched->due)
        enqueue(watched);
    else
        lws_sul_schedule(watched->stories->parts->lws, 0, timer, on_timer, REFRESH_US);
}

static void drop_sources(struct watched *watched)
{
    for (size_t i = 0; i < watched->source_count; i++)
        lws_dll2_remove(&watched->sources[i].in_bucket);
    free(watched->sources);
    watched->sources = NULL;
    watched->source_count = 0;
}

static bool has_sources(const struct watched *watched, const struct id *ids, size_t count)
{
    bool same = count == watched->source_count;
    for (size_t i = 0; same && i < count; i++)
        same = id_equal(&ids[i], &watched->sources[i].id);
    return same;
}

static void take_sources(struct watched *watched, const struct buffer *sources)
{
    const struct id *ids = (const struct id *)sources->bytes;
    size_t count = sources->size / sizeof *ids;
    if (has_sources(watched, ids, count))
        return;
    drop_sources(watched);
    watched->sources = calloc(count, sizeof *watched->sources);
    watched->source_count = watched->sources ? count : 0;
    for (size_t i = 0; i < watched->source_count; i++) {
        watched->sources[i] = (struct source){.id = ids[i], .watched = watched};
        lws_dll2_add_tail(&watched->sources[i].in_bucket, bucket_of(watched->stories, &ids[i]));
    }
    /* Something may have come under a new one between the reading and now. */
    watched->due = true;
}

static void drop_text(struct watched *watched)
{
    watched->stories->texts_size -= watched->story.text.capacity;
    buffer_finish(&watched->story.text);
    lws_dll2_remove(&watched->in_holders);
}

static size_t common_start(struct text old, struct text new)
{
    enum {
        STRIDE = 256
    };
    size_t most = old.size < new.size ? old.size : new.size;
    size_t size = 0;
    while (size + STRIDE <= most && memcmp(old.bytes + size, new.bytes + size, STRIDE) == 0)
        size += STRIDE;
    while (size < most && old.bytes[size] == new.bytes[size])
        size++;
    return text_whole_characters(new, size).size;
}

static void take_text(struct watched *watched, struct buffer *text)
{
    struct stories *stories = watched->stories;
    size_t kept = common_start(buffer_text(&watched->story.text), buffer_text(text));
    if (kept == text->size)
        return;
    drop_text(watched);
    while (stories->holders.head && stories->texts_size + text->capacity > TEXTS_SIZE_MAX)
        drop_text(lws_container_of(stories->holders.head, struct watched, in_holders));
    watched->story.text = *text;
    stories->texts_size += text->capacity;
    *text = (struct buffer){0};
    lws_dll2_add_tail(&watched->in_holders, &stories->holders);
    stories->told(&watched->story, kept);
}

static void tell(struct job *job, struct store *store)
{
    struct telling *telling = (struct telling *)job;
    lws_usec_t began = lws_now_usecs();
    store_begin_reading(store);
    bool written =
        write_page_story(store, telling->library, &telling->id, &telling->text, &telling->sources);
    telling->read = store_commit(store) && written;
    telling->took = lws_now_usecs() - began;
}

static void take_telling(struct watched *watched, struct telling *telling)
{
    lws_usec_t rest = !telling->read            ? RETRY_US
                      : telling->took > SLOW_US ? REST_FACTOR * telling->took
                                                : 0;
    watched->resting = rest > 0;
    lws_sul_schedule(watched->stories->parts->lws, 0, &watched->timer, on_timer,
                     watched->resting ? rest : REFRESH_US);
    if (telling->read) {
        take_sources(watched, &telling->sources);
        take_text(watched, &telling->text);
    }
    if (!telling->read)
        mark_changed(watched);
    else if (watched->due)
        enqueue(watched);
}

static void on_told(struct job *job)
{
    struct stories *stories = lws_container_of(job, struct stories, telling.job);
    struct telling *telling = &stories->telling;
    struct watched *watched = telling->watched;
    telling->watched = NULL;
    if (watched && !stories->stopping)
        take_telling(watched, telling);
    library_release(telling->library);
    buffer_finish(&telling->text);
    buffer_finish(&telling->sources);
    telling->running = false;
    tell_next(stories);
}

struct stories *stories_create(const struct feed_parts *parts, story_listener *told)
{
    struct stories *stories = calloc(1, sizeof *stories);
    if (!stories || getrandom(&stories->by_id.seed, sizeof stories->by_id.seed, 0) < 0) {
        free(stories);
        return NULL;
    }
    stories->parts = parts;
    stories->told = told;
    stories->telling.job = (struct job){.run = tell, .done = on_told, .queue = READ_FOR_PUBLIC};
    return stories;
}

void stories_destroy(struct stories *stories)
{
    if (!stories)
        return;
    assert(stories->by_id.count == 0 && !stories->telling.running);
    id_map_finish(&stories->by_id);
    free(stories);
}

void stories_stop(struct stories *stories)
{
    stories->stopping = true;
}

struct story *stories_open(struct stories *stories, const struct id *id, bool assured)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the map holds numbers. */
    struct watched *watched = (struct watched *)(uintptr_t)id_map_get(&stories->by_id, id);
    if (watched)
        return &watched->story;
    watched = assured || stories->by_id.count < STORIES_USUAL_MAX ? malloc(sizeof *watched) : NULL;
    if (!watched || !id_map_put(&stories->by_id, id, (uintptr_t)watched)) {
        free(watched);
        return NULL;
    }
    *watched = (struct watched){.story.id = *id, .stories = stories};
    return &watched->story;
}

void story_release(struct story *story)
{
    struct watched *watched = (struct watched *)story;
    struct stories *stories = watched->stories;
    if (story->audience.count > 0)
        return;
    if (stories->telling.watched == watched)
        stories->telling.watched = NULL;
    lws_sul_cancel(&watched->timer);
    lws_dll2_remove(&watched->in_queue);
    drop_sources(watched);
    drop_text(watched);
    id_map_remove(&stories->by_id, &story->id);
    free(watched);
}

void story_request(struct story *story)
{
    enqueue((struct watched *)story);
}

void stories_touch(struct stories *stories, const struct id *id)
{
    for (lws_dll2_t *each = bucket_of(stories, id)->head; each; each = each->next) {
        struct source *source = lws_container_of(each, struct source, in_bucket);
        if (id_equal(&source->id, id))
            mark_changed(source->watched);
    }
}

bool stories_are_delayed(const struct stories *stories)
{
    const lws_dll2_t *next = stories->changed.head;
    lws_usec_t since = stories->telling.running ? stories->telling.changed_at : 0;
    if (!since && next)
        since = lws_container_of(next, struct watched, in_queue)->changed_at;
    return since && lws_now_usecs() - since > DELAYED_US;
}
