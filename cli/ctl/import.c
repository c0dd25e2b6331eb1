/*
 * A session must not be judged on half of a dump. So Plies and attestations are sent first, the
 * events that found sessions once those are committed, and Conclusions last, oldest first.
 */
#include "cli/ctl/dump_reader.h"
#include "cli/ctl/judging.h"
#include "cli/ctl/terminal.h"
#include "cli/ctl/words.h"
#include "nostr/packed.h"
#include "validator/kinds.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/random.h>

enum {
    BATCH_BYTES = 256 << 10,
    BATCHES_IN_FLIGHT = 48
};

struct held_event {
    uint16_t kind;
    uint64_t created_at;
    size_t offset, size; /* in `packed` */
    struct dump_place place;
    bool untimed;
};

struct sent_event {
    struct damage_event event;
    struct dump_place place;
    bool refused;
};

struct import {
    struct link link;
    struct dump_reader reader;
    struct verifier *verifier;
    const char *relay;
    bool untimed; /* the batches now go without `relay` */
    struct withheld withheld;
    struct buffer timed;   /* struct id: the events that count on the daemon */
    struct id_map spoiled; /* sessions that the daemon would misjudge, and their foundings */

    struct buffer places[BATCHES_IN_FLIGHT]; /* a ring: struct sent_event, for each batch */
    size_t sent, answered;
    struct buffer held, packed;
    long long stored, duplicates, ignored, unstored, unsent, left_untimed;
};

static bool is_held_back(unsigned kind)
{
    return kind != KIND_PLY && kind != KIND_ATTESTATION;
}

static struct damage_event outline_of(const struct event *event)
{
    return (struct damage_event){event->id, event->pubkey, event_subject(event), event->kind};
}

static void begin_batch(struct import *import)
{
    link_begin(&import->link, "import");
    link_add_string(&import->link, "relay", import->untimed ? NULL : import->relay);
    buffer_add_string(&import->link.request, ",\"events\":[");
    buffer_clear(&import->places[import->sent % BATCHES_IN_FLIGHT]);
}

static void note_refusal(struct import *import, const struct sent_event *sent, const char *outcome)
{
    struct dump_place place = sent->place;
    if (strcmp(outcome, "forged") == 0)
        damage_suspect_signature(import->reader.damage, &sent->event, place);
    else if (strcmp(outcome, "oversized") == 0 || strcmp(outcome, "malformed") == 0)
        damage_refuse(import->reader.damage, place, "it is too large, and is not evidence");
    else if (import->unstored++ == 0)
        say(stderr, "sankictl: %s:%llu: not stored: %s", place.file, (unsigned long long)place.line,
            strcmp(outcome, "banned") == 0     ? "it involves a banned key"
            : strcmp(outcome, "no_space") == 0 ? "free disk space is under min_free"
                                               : "the database cannot be written");
}

static bool take_answer(struct import *import)
{
    const struct buffer *places = &import->places[import->answered++ % BATCHES_IN_FLIGHT];
    const cJSON *answer = link_receive(&import->link) ? link_parse(&import->link) : NULL;
    if (!answer)
        return false;
    import->stored += number_at(answer, "stored");
    import->duplicates += number_at(answer, "duplicate");
    struct sent_event *sent = (struct sent_event *)places->bytes;
    size_t count = places->size / sizeof *sent;
    const cJSON *refusal;
    cJSON_ArrayForEach(refusal, item_at(answer, "refused"))
    {
        size_t index = (size_t)number_at(refusal, "index");
        if (index < count) {
            sent[index].refused = true;
            note_refusal(import, &sent[index], string_at(refusal, "outcome"));
        }
    }
    for (size_t i = 0; i < count; i++)
        if (!sent[i].refused && !is_held_back(sent[i].event.kind))
            damage_note_play(import->reader.damage, &sent[i].event);
    show_progress("%llu events read, %lld stored", (unsigned long long)import->reader.events,
                  import->stored);
    return true;
}

/* Sends the batch, and waits until no more than `allowed` are unanswered. */
static bool send_batch(struct import *import, size_t allowed)
{
    const struct buffer *places = &import->places[import->sent % BATCHES_IN_FLIGHT];
    import->link.request.failed |= places->failed;
    buffer_add_char(&import->link.request, ']');
    /* An empty batch would be answered ahead of the others; the first tests the connection. */
    bool fine =
        (places->size == 0 && import->sent > 0) || (link_send(&import->link) && ++import->sent);
    while (fine && import->sent - import->answered > allowed)
        fine = take_answer(import);
    begin_batch(import);
    return fine && import->link.status == EXIT_FINE;
}

static bool add_to_batch(struct import *import, const struct event *event, struct dump_place place)
{
    struct buffer *places = &import->places[import->sent % BATCHES_IN_FLIGHT];
    struct buffer *request = &import->link.request;
    buffer_add_string(request, places->size ? "," : "");
    event_write(event, request);
    buffer_add(places, &(struct sent_event){outline_of(event), place, false},
               sizeof(struct sent_event));
    return request->size < BATCH_BYTES || send_batch(import, BATCHES_IN_FLIGHT - 1);
}

static bool take_event(void *context, const struct event *event, struct dump_place place)
{
    struct import *import = context;
    if (!kind_is_sanki(event->kind)) {
        import->ignored++;
        return true;
    }
    struct damage_event outline = outline_of(event);
    bool untimed = event->kind == KIND_PLY &&
                   withheld_of(&import->withheld, &outline.subject, &event->id).untimed;
    if (!untimed)
        buffer_add(&import->timed, &event->id, sizeof event->id);
    if (!untimed && !is_held_back(event->kind))
        return add_to_batch(import, event, place);
    /* The daemon's check would come too late: by then, others of its session have been sent. */
    if (!verifier_check(import->verifier, &event->id, &event->pubkey, event->sig)) {
        damage_suspect_signature(import->reader.damage, &outline, place);
        return true;
    }
    damage_note(import->reader.damage, event);
    struct held_event held = {event->kind, event->created_at, import->packed.size, 0, place, false};
    event_pack(event, &import->packed);
    held.size = import->packed.size - held.offset;
    buffer_add(&import->held, &held, sizeof held);
    return !(import->packed.failed || import->held.failed) ||
           link_fail(&import->link, EXIT_ERROR, "out of memory");
}

/* The daemon cannot be told to set an event aside, and a Ply may have come before that line. */
static bool find_spoiled(struct import *import)
{
    const struct set_aside *listed = (const void *)import->withheld.set_aside.bytes;
    size_t count = import->withheld.set_aside.size / sizeof *listed;
    struct id_map timed = {.seed = import->withheld.seed};
    bool found = !import->timed.failed;
    for (size_t at = 0; found && count > 0 && at < import->timed.size; at += sizeof(struct id))
        found = id_map_put(&timed, (const struct id *)(import->timed.bytes + at), true);
    for (size_t i = 0; found && i < count; i++)
        found = !id_map_get(&timed, &listed[i].event) ||
                id_map_put(&import->spoiled, &listed[i].session, true);
    id_map_finish(&timed);
    return found;
}

static bool unpack(struct import *import, const struct held_event *held, struct event *event)
{
    return event_unpack(event, (struct text){import->packed.bytes + held->offset, held->size}) ||
           link_fail(&import->link, EXIT_ERROR, "out of memory");
}

static void spoil(struct import *import, const struct id *id)
{
    if (!id_map_put(&import->spoiled, id, true))
        link_fail(&import->link, EXIT_ERROR, "out of memory");
}

/*
 * What has no timing gets no verdict. Where the dump's writer could not know, that goes for all the
 * Game Sessions on the founding, or a new claim would be judged on a record with holes.
 */
static void choose_untimed(struct import *import, struct held_event *held, size_t count,
                           struct event *event)
{
    for (size_t i = 0; i < count && unpack(import, &held[i], event); i++) {
        struct id session = event_subject(event);
        enum reason reason = withheld_of(&import->withheld, &session, &event->id).reason;
        held[i].untimed = event->kind == KIND_PLY ||
                          (event->kind == KIND_CONCLUSION && reason != REASON_CANONICAL);
        if (event->kind == KIND_CONCLUSION && state_of(reason) == STATE_UNVERIFIABLE)
            spoil(import, &session);
    }
    /* The first round finds the foundings, and the second all that is on them. */
    for (size_t round = 0; round < 2 && import->spoiled.count > 0; round++) {
        for (size_t i = 0; i < count; i++) {
            if (held[i].kind != KIND_GAME_SESSION || !unpack(import, &held[i], event))
                continue;
            struct id founding = event_subject(event);
            if (id_map_get(&import->spoiled, &event->id))
                spoil(import, &founding);
            held[i].untimed = id_map_get(&import->spoiled, &founding);
        }
    }
}

static int in_sending_order(const void *left, const void *right)
{
    const struct held_event *a = left;
    const struct held_event *b = right;
    if (a->untimed != b->untimed)
        return a->untimed - b->untimed;
    if (a->kind != b->kind)
        return a->kind - b->kind;
    return (a->created_at > b->created_at) - (a->created_at < b->created_at);
}

static void send_held(struct import *import, bool ignore_damage)
{
    struct held_event *held = (struct held_event *)import->held.bytes;
    size_t count = import->held.size / sizeof *held;
    struct event event = {0};
    if (import->relay)
        choose_untimed(import, held, count, &event);
    if (count > 0)
        qsort(held, count, sizeof *held, in_sending_order);
    for (size_t i = 0; i < count && import->link.status == EXIT_FINE; i++) {
        bool begins =
            i == 0 || held[i].kind != held[i - 1].kind || held[i].untimed != import->untimed;
        import->untimed = held[i].untimed;
        if (begins && send_batch(import, 0) && !ignore_damage && import->unstored) {
            import->unsent += (long long)(count - i);
            break;
        }
        if (!unpack(import, &held[i], &event))
            break;
        if (!ignore_damage && damage_touches(import->reader.damage, &event.id))
            import->unsent++;
        else if (add_to_batch(import, &event, held[i].place))
            import->left_untimed += import->untimed;
    }
    event_finish(&event);
    send_batch(import, 0);
}

static void report(struct import *import)
{
    unsigned long long refused = damage_counts(import->reader.damage).refused;
    unsigned long long damaged = damage_counts(import->reader.damage).damaged;
    if (import->link.json)
        say(stdout,
            "{\"stored\":%lld,\"duplicates\":%lld,\"ignored\":%lld,\"refused\":%llu,"
            "\"damaged\":%llu,\"not_stored\":%lld,\"withheld\":%lld,\"untimed\":%lld}",
            import->stored, import->duplicates, import->ignored, refused, damaged, import->unstored,
            import->unsent, import->left_untimed);
    else
        say(stdout, "%lld stored, %lld held already, %lld of other kinds ignored, %llu refused",
            import->stored, import->duplicates, import->ignored, refused);
    if (!import->relay && !import->link.json)
        say(stdout, "No --relay was named, so these events count as untimed.");
    if (import->left_untimed && !import->link.json)
        say(stdout,
            "%lld of them count as untimed, since the validator that wrote the dump withheld its "
            "verdict or notice.",
            import->left_untimed);
    fflush(stdout);
    if (import->unsent)
        link_fail(&import->link, EXIT_ERROR,
                  "evidence may be missing, so %lld events that found or conclude sessions were"
                  " withheld; fix the cause and import again, or see --ignore-damage",
                  import->unsent);
    else if (damaged || import->unstored)
        link_fail(&import->link, EXIT_ERROR,
                  "%llu parts of the dump are damaged, and %lld events were not stored", damaged,
                  import->unstored);
}

int verb_import(const struct command *command)
{
    struct import import = {.link = link_of(command),
                            .reader = {.take = take_event,
                                       .context = &import,
                                       .withheld = &import.withheld,
                                       .damage = damage_create()},
                            .verifier = verifier_create()};
    struct link *link = &import.link;
    bool ignore_damage = false;
    const struct word_option options[] = {
        {"--relay", &import.relay, NULL}, {"--ignore-damage", NULL, &ignore_damage}, {0}};
    int count = words_read(link, command, options, 1, INT_MAX);
    int64_t inquiries = judging_inquiries(link);
    if (!import.reader.damage || !import.verifier)
        link_fail(link, EXIT_ERROR, "out of memory");
    (void)!getrandom(&import.withheld.seed, sizeof import.withheld.seed, 0);
    import.spoiled.seed = import.withheld.seed;
    begin_batch(&import);
    bool read = send_batch(&import, 0);
    for (int i = 0; i < count && read; i++)
        read = dump_read(&import.reader, command->words[i]);
    if (!read)
        link_fail(link, EXIT_ERROR, "the import stopped, and sent no session or Conclusion");
    /* Only now has the daemon checked the signatures of all that was sent. */
    if (send_batch(&import, 0) && !(damage_assess(import.reader.damage) && find_spoiled(&import)))
        link_fail(link, EXIT_ERROR, "out of memory");
    send_held(&import, ignore_damage);
    judging_await(link, inquiries);
    if (link->status == EXIT_FINE)
        report(&import);
    for (size_t i = 0; i < BATCHES_IN_FLIGHT; i++)
        buffer_finish(&import.places[i]);
    damage_destroy(import.reader.damage);
    verifier_destroy(import.verifier);
    withheld_finish(&import.withheld);
    id_map_finish(&import.spoiled);
    buffer_finish(&import.timed);
    buffer_finish(&import.held);
    buffer_finish(&import.packed);
    return link_finish(link);
}
