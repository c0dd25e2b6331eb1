#include "validator/dump.h"

#include "base/id_map.h"
#include "nostr/packed.h"
#include "validator/kinds.h"

#include <stdalign.h>
#include <stdlib.h>

enum {
    BLOCK_SIZE = 1 << 20,
    GRACE = 60 /* as a daemon's default: how far off a signer may be about his attestation */
};

struct entry {
    const struct entry *next; /* with the same subject */
    uint32_t size;
    uint16_t kind;
    bool concluded; /* this or one after it is a Conclusion */
    char packed[];
};

struct block {
    struct block *previous;
    alignas(struct entry) char bytes[];
};

struct dump {
    struct id_map by_id;      /* to its entry */
    struct id_map by_subject; /* to the latest entry */
    struct buffer sessions;   /* struct id */
    struct block *block;
    size_t used, capacity; /* of that block */
    struct buffer scratch;
    struct id_map doubted; /* sessions */
    struct withheld withheld;
    struct dump_view plain; /* of no session */
};

struct dump *dump_create(uint64_t seed)
{
    struct dump *dump = calloc(1, sizeof *dump);
    if (dump) {
        dump->by_id.seed = dump->by_subject.seed = dump->doubted.seed = dump->withheld.seed = seed;
        dump->plain.dump = dump;
    }
    return dump;
}

void dump_destroy(struct dump *dump)
{
    if (!dump)
        return;
    while (dump->block) {
        struct block *block = dump->block;
        dump->block = block->previous;
        free(block);
    }
    id_map_finish(&dump->by_id);
    id_map_finish(&dump->by_subject);
    id_map_finish(&dump->doubted);
    withheld_finish(&dump->withheld);
    buffer_finish(&dump->sessions);
    buffer_finish(&dump->scratch);
    free(dump);
}

static const struct entry *entry_at(const struct id_map *map, const struct id *id)
{
    return (const struct entry *)(uintptr_t)id_map_get(map, id);
}

static struct entry *entry_create(struct dump *dump, size_t packed_size)
{
    size_t size = (sizeof(struct entry) + packed_size + alignof(struct entry) - 1) /
                  alignof(struct entry) * alignof(struct entry);
    if (size > dump->capacity - dump->used) {
        size_t capacity = size > BLOCK_SIZE ? size : BLOCK_SIZE;
        struct block *block = malloc(sizeof *block + capacity);
        if (!block)
            return NULL;
        block->previous = dump->block;
        dump->block = block;
        dump->used = 0;
        dump->capacity = capacity;
    }
    dump->used += size;
    return (struct entry *)(dump->block->bytes + dump->used - size);
}

bool dump_add_packed(struct dump *dump, struct text packed, unsigned kind, const struct id *subject)
{
    const struct id *id = &((const struct packed_head *)packed.bytes)->id;
    if (!kind_is_sanki(kind) || entry_at(&dump->by_id, id))
        return true;
    struct entry *entry = packed.size <= UINT32_MAX ? entry_create(dump, packed.size) : NULL;
    if (!entry)
        return false;
    const struct entry *next = entry_at(&dump->by_subject, subject);
    bool concluded = next && next->concluded;
    *entry = (struct entry){next, (uint32_t)packed.size, (uint16_t)kind,
                            concluded || kind == KIND_CONCLUSION};
    memcpy(entry->packed, packed.bytes, packed.size);
    if (entry->concluded && !concluded)
        buffer_add(&dump->sessions, subject, sizeof *subject);
    return !dump->sessions.failed && id_map_put(&dump->by_subject, subject, (uintptr_t)entry) &&
           id_map_put(&dump->by_id, id, (uintptr_t)entry);
}

bool dump_add(struct dump *dump, const struct event *event)
{
    struct id subject = event_subject(event);
    buffer_clear(&dump->scratch);
    event_pack(event, &dump->scratch);
    return !dump->scratch.failed &&
           dump_add_packed(dump, buffer_text(&dump->scratch), event->kind, &subject);
}

const uint8_t *dump_signature(const struct dump *dump, const struct id *id)
{
    const struct entry *entry = entry_at(&dump->by_id, id);
    return entry ? ((const struct packed_head *)entry->packed)->sig : NULL;
}

const struct id *dump_session(const struct dump *dump, size_t index)
{
    const struct id *sessions = (const struct id *)dump->sessions.bytes;
    return index < dump->sessions.size / sizeof *sessions ? &sessions[index] : NULL;
}

/* With a `kind` of 0, those of any. */
static bool visit_entries(const struct dump_view *view, const struct entry *entry, size_t limit,
                          unsigned kind, event_visitor *visit, void *reader)
{
    struct event event = {0};
    for (; entry && limit > 0; entry = entry->next, limit--) {
        if (kind && entry->kind != kind)
            continue;
        if (!event_unpack(&event, (struct text){entry->packed, entry->size}))
            break;
        struct withholding said = {REASON_CANONICAL, false, false};
        if (view->session)
            said = withheld_of(&view->dump->withheld, view->session, &event.id);
        if (!said.untimed)
            visit(reader, &event,
                  &(struct delivery){.by_relay = true,
                                     .way = WAY_IMPORTED,
                                     .withheld = said.reason,
                                     .deleted = said.deleted});
    }
    event_finish(&event);
    return !entry || limit == 0;
}

static bool visit_event(void *context, const struct id *id, int64_t relay, event_visitor *visit,
                        void *reader)
{
    (void)relay;
    const struct entry *entry = entry_at(&((const struct dump_view *)context)->dump->by_id, id);
    return !entry || !kind_sets_up(entry->kind) ||
           visit_entries(context, entry, 1, 0, visit, reader);
}

static bool visit_about(void *context, const struct id *subject, unsigned kind, int64_t relay,
                        event_visitor *visit, void *reader)
{
    (void)relay;
    return visit_entries(context,
                         entry_at(&((const struct dump_view *)context)->dump->by_subject, subject),
                         SIZE_MAX, kind, visit, reader);
}

static bool give_relay(void *context, const struct id *session,
                       const struct designation *designation, struct session_relay *relay)
{
    bool doubted = id_map_get(&((const struct dump_view *)context)->dump->doubted, session);
    (void)designation;
    *relay = (struct session_relay){
        .no = 1,
        .name = "",
        .followed = true,
        .nip11_read = true,
        .receipts_since = NEVER,
        .grace = GRACE,
        .scanned_at = -1,
        .queried_at = doubted ? -1 : NEVER,
        .crowded_at = NEVER,
        .deletions_queried = true,
        .doubt = doubted ? "the damaged input to be repaired, as it may hold evidence" : NULL};
    return true;
}

static bool give_ledger(void *context, int64_t relay, struct span span, struct ledger *ledger)
{
    static const struct ledger_entry always[] = {{FACT_CLOCK, SOURCE_OPERATOR, {0, NEVER}, 1},
                                                 {FACT_KEEPS, SOURCE_OPERATOR, {0, NEVER}, 1}};
    (void)context, (void)relay, (void)span;
    *ledger = (struct ledger){always, COUNT_OF(always), -1};
    return true;
}

bool dump_visit_all(const struct dump *dump, event_visitor *visit, void *reader)
{
    for (size_t i = 0; i < dump->by_subject.capacity; i++) {
        const struct entry *latest = (const void *)(uintptr_t)dump->by_subject.slots[i].value;
        if (!visit_entries(&dump->plain, latest, SIZE_MAX, 0, visit, reader))
            return false;
    }
    return true;
}

bool dump_doubt(struct dump *dump, const struct id *session)
{
    return id_map_put(&dump->doubted, session, true);
}

struct withheld *dump_withheld(struct dump *dump)
{
    return &dump->withheld;
}

struct archive dump_view_archive(struct dump_view *view)
{
    return (struct archive){view,        visit_event, visit_about, give_relay,
                            give_ledger, NULL,        NULL,        NULL};
}

struct archive dump_archive(struct dump *dump)
{
    return dump_view_archive(&dump->plain);
}
