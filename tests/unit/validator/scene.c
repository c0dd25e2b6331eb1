#include "tests/unit/validator/scene.h"

#include "base/sha256.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct scene scene;

static bool visit_where(bool by_id, const struct id *id, event_visitor *visit, void *reader)
{
    for (const struct exhibit *exhibit = scene.exhibits; exhibit; exhibit = exhibit->next) {
        struct id key = by_id ? exhibit->event.id : event_subject(&exhibit->event);
        if (!exhibit->withheld && id_equal(&key, id) &&
            (!by_id || kind_sets_up(exhibit->event.kind)))
            visit(reader, &exhibit->event, &exhibit->delivery);
    }
    return scene.reads_left-- != 0;
}

static bool visit_event(void *context, const struct id *id, const struct witness *witness,
                        event_visitor *visit, void *reader)
{
    (void)context, (void)witness;
    return visit_where(true, id, visit, reader);
}

static bool visit_about(void *context, const struct id *id, const struct witness *witness,
                        event_visitor *visit, void *reader)
{
    (void)context, (void)witness;
    return visit_where(false, id, visit, reader);
}

static bool give_witness(void *context, const struct id *session,
                         const struct designation *designation, int64_t from,
                         struct witness *witness)
{
    (void)context, (void)session, (void)designation, (void)from;
    *witness = scene.witness;
    return scene.reads_left-- != 0;
}

static void scene_begin(void)
{
    scene = (struct scene){.rules_tag = RULES_TAG,
                           .witness = {.relay = 7,
                                       .name = "wss://relay.example.org",
                                       .followed = true,
                                       .met = true,
                                       .tolerance = TOLERANCE,
                                       .settle = SETTLE,
                                       .grace = GRACE,
                                       .keeps_evidence = true,
                                       .complete_at = 1000000},
                           .library = library_create(),
                           .archive = {NULL, visit_event, visit_about, give_witness},
                           .reads_left = -1};
    for (size_t i = 0; i < COUNT_OF(scene.names); i++)
        scene.names[i] = sha256(&i, sizeof i);
}

static void scene_end(void)
{
    while (scene.exhibits) {
        struct exhibit *exhibit = scene.exhibits;
        scene.exhibits = exhibit->next;
        event_finish(&exhibit->event);
        free(exhibit);
    }
    ruling_finish(&scene.ruling);
    library_release(scene.library);
}

void scene_fixture(TCase *tests)
{
    tcase_add_checked_fixture(tests, scene_begin, scene_end);
}

struct exhibit *add(unsigned kind, char signer, int64_t at, const char *content, const char *tags,
                    ...)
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

    struct exhibit *exhibit = malloc(sizeof *exhibit);
    if (!exhibit)
        abort();
    *exhibit = (struct exhibit){.delivery = {true, at, 0}, .next = scene.exhibits};
    scene.exhibits = exhibit;
    struct json json = json_of(buffer_text(&text));
    ck_assert_msg(event_read(&exhibit->event, &json), "%s: %s", json.error, written);
    ck_assert(event_hash(&exhibit->event, &exhibit->event.id));
    buffer_finish(&text);
    if (scene.attested && kind >= KIND_GAME_SESSION)
        attest(exhibit, at);
    return exhibit;
}

struct exhibit *attest(const struct exhibit *exhibit, int64_t at)
{
    return add(KIND_ATTESTATION, 'T', at, "", "['e','%s','','attests']",
               id_hex(&exhibit->event.id).text);
}

static struct exhibit *named(char name, struct exhibit *exhibit)
{
    scene.names[name - 'A'] = exhibit->event.id;
    return exhibit;
}

#define TERMS "['game','sanki'],%s,%s"
#define TERM_VALUES                                                                                \
    scene.rules_tag, scene.attested ? "['p','$T','','timestamper']"                                \
                                    : "['timing_relay','wss://relay.example.org']"
#define OFFER TERMS ",['time_control','300','3']"
#define VARIANTS "['variant','$A','chess'],['variant','$B','chess']"

struct exhibit *accept_at(int64_t at)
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

struct exhibit *ply(unsigned slot, const char *move, int64_t at)
{
    char content[32];
    bool squares = strlen(move) >= 4 && move[1] >= '1' && move[1] <= '8';
    if (squares)
        snprintf(content, sizeof content, "[\"%.2s\",\"%.2s\",null]", move, move + 2);
    return add(KIND_PLY, "AB"[slot % 2], at, squares ? content : move,
               "['e','$S','','game_session'],['p','$%c','','opponent'],['step','%u']," NONCE "%s",
               "BA"[slot % 2], slot / 2 + 1, squares && move[4] == '=' ? ",['draw']" : "");
}

struct exhibit *play_mate(void)
{
    ply(0, "f2f3", T0 + 10);
    ply(1, "e7e5", T0 + 20);
    ply(2, "g2g4", T0 + 30);
    return ply(3, "d8h4", MATED);
}

struct exhibit *conclude(char signer, const char *status, int first, int64_t at)
{
    return add(KIND_CONCLUSION, signer, at, status,
               "['e','$S','','game_session']," SEATING
               ",['result','$A','%d'],['result','$B','%d']," NONCE,
               first, 100 - first);
}

void watch(int64_t from, ...)
{
    va_list times;
    va_start(times, from);
    scene.witness.keeps_evidence = false;
    scene.witness.watches = scene.watches;
    /* NOLINTBEGIN(clang-analyzer-valist.Uninitialized) */
    for (scene.witness.watch_count = 0; from != 0; from = va_arg(times, int))
        scene.watches[scene.witness.watch_count++] = (struct span){from, va_arg(times, int)};
    /* NOLINTEND(clang-analyzer-valist.Uninitialized) */
    va_end(times);
}

const struct judgement *judge(const struct exhibit *conclusion)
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
