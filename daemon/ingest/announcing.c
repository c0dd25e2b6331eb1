/* Keeps our profile, relay list and handler in step with the configuration. */
#include "daemon/ingest/transaction.h"
#include "validator/announcement.h"

#include <inttypes.h>
#include <stdio.h>

/* By the id that it would have under the held one's date. */
static bool says_the_same(struct ingest *ingest, struct event *event, const struct event *held)
{
    struct id id;
    event->created_at = held->created_at;
    return ingest_had_memory(ingest, event_hash(event, &id)) && id_equal(&id, &held->id);
}

/* Returns the number of the event that now says it; 0 if that has to wait. */
static int64_t announce_one(struct ingest *ingest, struct text packed)
{
    struct event *event = &ingest->published;
    struct event *held = &ingest->event;
    struct id address;
    if (!ingest_had_memory(ingest, event_unpack(event, packed) && event_address(event, &address)))
        return 0;
    int64_t no = store_event_at(ingest->store, &address, event->kind);
    int64_t previous_at = -1;
    if (no && store_load_event(ingest->store, no, held)) {
        if (says_the_same(ingest, event, held))
            return no;
        previous_at = (int64_t)held->created_at;
    }
    return revision_must_wait(ingest, previous_at) ? 0 : sign_and_serve(ingest, previous_at + 1);
}

/* A counter for each relay has the last of them that was queued for it. */
static void queue_once(struct ingest *ingest, const struct outlet *outlet, const int64_t *events)
{
    char name[40];
    snprintf(name, sizeof name, "announced%" PRId64, outlet->relay);
    int64_t queued = store_counter(ingest->store, name);
    int64_t last = queued;
    for (size_t i = 0; i < ANNOUNCEMENT_COUNT; i++) {
        struct outbox_entry entry = {.event = events[i], .queued_at = ingest_seconds(ingest)};
        if (entry.event > queued)
            store_enqueue(ingest->store, outlet->relay, &entry, ingest->outbox_size);
        last = entry.event > last ? entry.event : last;
    }
    store_set_counter(ingest->store, name, last);
    ingest->news.work |= last > queued;
}

int64_t announce(struct ingest *ingest)
{
    /* The transaction that failed may have held them. */
    if (!(ingest->announcing || ingest->failing) || ingest->announcements[0].size == 0)
        return -1;
    int64_t events[ANNOUNCEMENT_COUNT];
    ingest->announcing = false;
    for (size_t i = 0; i < ANNOUNCEMENT_COUNT; i++)
        ingest->announcing |=
            !(events[i] = announce_one(ingest, buffer_text(&ingest->announcements[i])));
    const struct outlet *outlets;
    for (size_t i = 0, count = ingest_outlets(ingest, &outlets); i < count && !ingest->announcing;
         i++)
        if (ingest->announces_abroad && (outlets[i].notices || outlets[i].results))
            queue_once(ingest, &outlets[i], events);
    return ingest->announcing ? ingest_next_second(ingest) : -1;
}

void draft_announcements(struct ingest *ingest, const struct config *config)
{
    struct buffer outlets = {0};
    buffer_clear(&ingest->announcements[0]);
    if (config->announce_given && !config->announce)
        return;
    /* A key that we did not make may have a profile there, which ours would replace. */
    ingest->announces_abroad = config->announce_given || !config->key_file;
    for (const struct relay_config *relay = config->relays;
         relay < config->relays + config->relay_count; relay++)
        if (relay->publish_notices || relay->publish_results)
            buffer_add(&outlets, &relay->public_url, sizeof relay->public_url);
    struct announcement announcement = {config->feed_name, &config->public_url,
                                        (const struct relay_url *)outlets.bytes,
                                        outlets.size / sizeof(struct relay_url)};
    announcement_builder *const builders[ANNOUNCEMENT_COUNT] = {profile_build, relay_list_build,
                                                                handler_build};
    struct event *event = &ingest->published;
    event->pubkey = *signer_pubkey(ingest->signer);
    for (size_t i = 0; i < ANNOUNCEMENT_COUNT; i++) {
        struct buffer *draft = &ingest->announcements[i];
        buffer_clear(draft);
        if (ingest_had_memory(ingest, !outlets.failed && builders[i](event, &announcement)))
            event_pack(event, draft);
        ingest_had_memory(ingest, !draft->failed);
    }
    buffer_finish(&outlets);
    ingest->announcing = true;
    announce(ingest);
}
