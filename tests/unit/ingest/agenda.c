/* The order in which the core judges sessions, on a clock that makes each one slow. */
#include "daemon/ingest/ingest.h"
#include "storage/judgements.h"
#include "tests/unit/unit.h"
#include "validator/kinds.h"
#include "validator/library.h"

#include <stdlib.h>

enum {
    /* More sessions than one transaction judges, none slow enough to be made to rest. */
    FLOODED_SESSIONS = 6,
    JUDGING_MS = 4
};

static struct ingest ingest;
static int64_t now_ms;

static struct moment slow_clock(void)
{
    now_ms += JUDGING_MS;
    return (struct moment){now_ms, now_ms};
}

static struct item *conclusion_in(uint8_t session, struct item *next)
{
    struct event event = {0};
    event_begin(&event);
    event.kind = KIND_CONCLUSION;
    event.created_at = (uint64_t)now_ms;
    event_add_tag(&event, "e", id_hex(&(struct id){{session}}).text, "", "game_session", NULL);
    ck_assert(event_end(&event, text_of("")) && signer_sign(ingest.signer, &event));
    struct item *item = item_of_event(&event, 0);
    ck_assert_ptr_nonnull(item);
    item->signature = SIGNATURE_GENUINE;
    item->urgent = true;
    item->next = next;
    event_finish(&event);
    return item;
}

/* One transaction: a Conclusion in each flooded session, and then `items`. */
static void flood(struct item *items)
{
    int64_t next_ms;
    for (int session = FLOODED_SESSIONS; session > 0; session--)
        items = conclusion_in((uint8_t)session, items);
    ck_assert(ingest_apply(&ingest, items, slow_clock, &next_ms));
    for (struct item *next; items; items = next) {
        next = items->next;
        free(items);
    }
}

START_TEST(a_flood_in_older_sessions_does_not_starve_a_new_one)
{
    struct buffer error = {0};
    struct store *store = store_open(":memory:", STORE_WRITE, &error);
    struct signer *signer = signer_create((const uint8_t[32]){1});
    ck_assert(store && signer && ingest_init(&ingest, store, signer));
    ck_assert_ptr_nonnull(ingest.library = library_create());

    struct item *honest = conclusion_in(FLOODED_SESSIONS + 1, NULL);
    struct id id = honest->id;
    flood(honest);
    for (int round = 0; round < FLOODED_SESSIONS; round++)
        flood(NULL);
    ck_assert_int_ne(store_judgement(store, &id, NULL).no, 0);

    ingest_finish(&ingest);
    signer_destroy(signer);
    store_close(store);
}

void unit_tests(TCase *tests)
{
    tcase_add_test(tests, a_flood_in_older_sessions_does_not_starve_a_new_one);
}
