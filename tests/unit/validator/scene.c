#include "tests/unit/validator/scene.h"

#include "base/sha256.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct scene scene;

/* Those of that kind under the id, or with 0 the one that has it. */
static bool visit_where(unsigned kind, const struct id *id, event_visitor *visit, void *reader)
{
    for (const struct held *held = scene.events; held; held = held->next) {
        struct id key = !kind ? held->event.id : event_subject(&held->event);
        if (!held->withheld && id_equal(&key, id) &&
            (kind ? held->event.kind == kind : kind_sets_up(held->event.kind)))
            visit(reader, &held->event, &held->delivery);
    }
    return scene.reads_left-- != 0;
}

static bool visit_event(void *context, const struct id *id, int64_t relay, event_visitor *visit,
                        void *reader)
{
    (void)context, (void)relay;
    return visit_where(0, id, visit, reader);
}

static bool visit_about(void *context, const struct id *id, unsigned kind, int64_t relay,
                        event_visitor *visit, void *reader)
{
    (void)context, (void)relay;
    return visit_where(kind, id, visit, reader);
}

static bool give_relay(void *context, const struct id *session,
                       const struct designation *designation, struct session_relay *relay)
{
    (void)context, (void)session, (void)designation;
    *relay = scene.relay;
    return scene.reads_left-- != 0;
}

static bool give_ledger(void *context, int64_t relay, struct span span, struct ledger *ledger)
{
    (void)context, (void)relay, (void)span;
    *ledger = (struct ledger){scene.ledger, scene.ledger_size, scene.trusted_since};
    return scene.reads_left-- != 0;
}

static bool visit_deletions(void *context, const struct id *player, int64_t since,
                            event_visitor *visit, void *reader)
{
    (void)context;
    for (int64_t serial = 1; serial <= scene.serial; serial++)
        for (const struct held *held = scene.events; held; held = held->next)
            if (held->delivery.serial == serial && !held->withheld &&
                kind_is_deletion(held->event.kind) && id_equal(&held->event.pubkey, player) &&
                held->delivery.received_at >= since)
                visit(reader, &held->event, &held->delivery);
    return scene.reads_left-- != 0;
}

static bool find_held(void *context, const struct id *id, bool *found)
{
    (void)context;
    *found = false;
    for (const struct held *held = scene.events; held; held = held->next)
        *found |= !held->withheld && id_equal(&held->event.id, id);
    return scene.reads_left-- != 0;
}

static void scene_begin(void)
{
    scene = (struct scene){.rules_tag = RULES_TAG,
                           .relay = {.no = 7,
                                     .name = "wss://relay.example.org",
                                     .followed = true,
                                     .nip11_read = true,
                                     .receipts_since = NEVER,
                                     .settle = SETTLE,
                                     .grace = GRACE,
                                     .scanned_at = -1,
                                     .queried_at = 1000000,
                                     .crowded_at = NEVER,
                                     .deletions_queried = true,
                                     .closings = scene.closings},
                           .trusted_since = -1,
                           .library = library_create(),
                           .archive = {NULL, visit_event, visit_about, give_relay, give_ledger,
                                       visit_deletions, find_held, NULL},
                           .reads_left = -1};
    know(FACT_CLOCK, 0, NEVER, TOLERANCE);
    know(FACT_KEEPS, 0, NEVER, 1);
    for (size_t i = 0; i < COUNT_OF(scene.names); i++)
        scene.names[i] = sha256(&i, sizeof i);
}

static void scene_end(void)
{
    while (scene.events) {
        struct held *held = scene.events;
        scene.events = held->next;
        event_finish(&held->event);
        free(held);
    }
    ruling_finish(&scene.ruling);
    library_release(scene.library);
}

void scene_fixture(TCase *tests)
{
    tcase_add_checked_fixture(tests, scene_begin, scene_end);
}

struct held *add(unsigned kind, char signer, int64_t at, const char *content, const char *tags, ...)
{
    char written[2048];
    va_list arguments;
    va_start(arguments, tags);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized) */
    vsnprintf(written, sizeof written, tags, arguments);
    va_end(arguments);

    struct buffer text = {0};
    buffer_printf(&text,
                  "{\"id\":\"%064d\",\"sig\":\"%0128d\",\"pubkey\":\"%s\",\"kind\":%u,"
                  "\"created_at\":%lld,\"tags\":[",
                  0, 0, id_hex(&scene.names[signer - 'A']).text, kind, (long long)at);
    for (const char *c = written; *c; c++)
        if (*c == '$')
            buffer_add_string(&text, id_hex(&scene.names[*++c - 'A']).text);
        else
            buffer_add(&text, *c == '\'' ? "\"" : c, 1);
    buffer_add_string(&text, "],\"content\":");
    buffer_add_json_string(&text, text_of(content));
    buffer_add_char(&text, '}');

    struct held *held = malloc(sizeof *held);
    if (!held)
        abort();
    scene.serial++;
    *held = (struct held){.delivery = {.by_relay = true,
                                       .received_at = at,
                                       .sent_after = at,
                                       .serial = scene.serial,
                                       .first_serial = scene.serial},
                          .next = scene.events};
    scene.events = held;
    struct json json = json_of(buffer_text(&text));
    ck_assert_msg(event_read(&held->event, &json), "%s: %s", json.error, written);
    ck_assert(event_hash(&held->event, &held->event.id));
    buffer_finish(&text);
    if (scene.attested && kind >= KIND_GAME_SESSION)
        attest(held, at);
    return held;
}

struct held *attest(const struct held *held, int64_t at)
{
    return add(KIND_ATTESTATION, 'T', at, "", "['e','%s','','attests']",
               id_hex(&held->event.id).text);
}

static struct held *named(char name, struct held *held)
{
    scene.names[name - 'A'] = held->event.id;
    return held;
}

#define TERMS "['game','sanki'],%s,%s"
#define TERM_VALUES                                                                                \
    scene.rules_tag, scene.attested ? "['p','$T','','timestamper']"                                \
                                    : "['timing_relay','wss://relay.example.org']"
#define OFFER TERMS ",['time_control','300','3']"
#define VARIANTS "['variant','$A','chess'],['variant','$B','chess']"

struct held *accept_at(int64_t at)
{
    return add(KIND_GAME_SESSION, 'B', at,
               "-rnbqk^bn-r/+p+p+p+p+p+p+p+p/8/8/8/8/+P+P+P+P+P+P+P+P/-RNBQK^BN-R / W/w",
               "['e','$F','','%s']," TERMS "," SEATING "," VARIANTS,
               scene.founding->event.kind == KIND_PAIRING ? "pairing" : "direct_challenge",
               TERM_VALUES);
}

void found_directly(void)
{
    scene.founding = named(
        'F', add(KIND_DIRECT_CHALLENGE, 'A', T0 - 10, "",
                 "['p','$B','','opponent']," OFFER ",['accept_until','1100']," NONCE, TERM_VALUES));
    scene.session = named('S', accept_at(T0));
}

void found_by_pairing(void)
{
    for (int i = 0; i < 2; i++)
        scene.challenges[i] = named("OP"[i], add(KIND_OPEN_CHALLENGE, "AB"[i], T0 - 20, "",
                                                 "['p','$M','','matchmaker']," OFFER
                                                 ",['accept_until','1100']," NONCE,
                                                 TERM_VALUES));
    scene.founding =
        named('F', add(KIND_PAIRING, 'M', T0 - 10, "",
                       "['e','$O','','open_challenge'],['e','$P','','open_challenge']," SEATING
                       "," VARIANTS "," OFFER ",['found_until','1100']",
                       TERM_VALUES));
    scene.session = named('S', accept_at(T0));
}

struct held *ply(unsigned slot, const char *move, int64_t at)
{
    char content[32];
    bool squares = strlen(move) >= 4 && move[1] >= '1' && move[1] <= '8';
    if (squares)
        snprintf(content, sizeof content, "[\"%.2s\",\"%.2s\",null]", move, move + 2);
    return add(KIND_PLY, "AB"[slot % 2], at, squares ? content : move,
               "['e','$S','','game_session'],['p','$%c','','opponent'],['step','%u']," NONCE "%s",
               "BA"[slot % 2], slot / 2 + 1, squares && move[4] == '=' ? ",['draw']" : "");
}

struct held *play_mate(void)
{
    ply(0, "f2f3", T0 + 10);
    ply(1, "e7e5", T0 + 20);
    ply(2, "g2g4", T0 + 30);
    return ply(3, "d8h4", MATED);
}

struct held *conclude(char signer, const char *status, int first, int64_t at)
{
    return add(KIND_CONCLUSION, signer, at, status,
               "['e','$S','','game_session']," SEATING
               ",['result','$A','%d'],['result','$B','%d']," NONCE,
               first, 100 - first);
}

void know(enum fact fact, int64_t from, int64_t until, int64_t value)
{
    size_t at = scene.ledger_size++;
    for (; at > 0 && scene.ledger[at - 1].fact > fact; at--)
        scene.ledger[at] = scene.ledger[at - 1];
    scene.ledger[at] = (struct ledger_entry){fact, SOURCE_NIP11, {from, until}, value};
}

void forget(enum fact fact)
{
    size_t kept = 0;
    for (size_t i = 0; i < scene.ledger_size; i++)
        if (scene.ledger[i].fact != fact)
            scene.ledger[kept++] = scene.ledger[i];
    scene.ledger_size = kept;
}

void watch(int64_t from, ...)
{
    va_list times;
    va_start(times, from);
    forget(FACT_KEEPS);
    forget(FACT_WATCHED);
    /* NOLINTBEGIN(clang-analyzer-valist.Uninitialized) */
    for (; from != 0; from = va_arg(times, int))
        know(FACT_WATCHED, from, va_arg(times, int), 0);
    /* NOLINTEND(clang-analyzer-valist.Uninitialized) */
    va_end(times);
}

void delete_at(struct held *held, int64_t at)
{
    char author = id_equal(&held->event.pubkey, &scene.names[0]) ? 'A' : 'B';
    add(KIND_DELETION, author, at, "", "['e','%s']", id_hex(&held->event.id).text);
    held->delivery.vanished = true;
    held->delivery.vanished_at = scene.relay.queried_at;
}

void close_record(void)
{
    const struct closing *made = (const struct closing *)scene.ruling.closings.bytes;
    for (size_t i = 0; i < scene.ruling.closings.size / sizeof *made; i++) {
        struct closing *closing = &scene.closings[scene.relay.closing_count++];
        *closing = made[i];
        closing->last_event = scene.serial;
        closing->reach = later(closing->cutoff, closing > scene.closings ? closing[-1].reach : 0);
    }
}

const struct judgement *judge(const struct held *conclusion)
{
    const struct ruling *ruling = &scene.ruling;
    struct id session = event_subject(&conclusion->event);
    ck_assert(judge_session(&scene.archive, scene.library, &session, &scene.ruling));
    const struct judgement *found = NULL;
    for (size_t i = 0; i < ruling->count; i++) {
        if (state_of(ruling->judgements[i].reason) == STATE_PENDING)
            ck_assert_msg(ruling->due >= 0 || ruling->lacks || ruling->awaits_module,
                          "nothing would wake: %s", ruling->judgements[i].message);
        if (id_equal(&ruling->judgements[i].conclusion, &conclusion->event.id))
            found = &ruling->judgements[i];
    }
    if (!found)
        abort();
    return found;
}
