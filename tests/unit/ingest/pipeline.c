/* The real threads and database, with the test as the loop. */
#include "daemon/ingest/pipeline.h"
#include "base/dice.h"
#include "storage/sql.h"
#include "tests/unit/scratch_database.h"
#include "validator/library.h"

#include <semaphore.h>

enum {
    ITEMS_MAX = 3000
};

static struct ingest ingest;
static struct signer *signer;
static struct pipeline *pipeline;
static sem_t woken;

static size_t submitted, completed;
static struct {
    size_t place; /* among the completed */
    enum outcome outcome;
    bool ahead, found;
} fates[ITEMS_MAX];

static void wake(void *context)
{
    sem_post(context);
}

static void start(void)
{
    signer = signer_create((const uint8_t[32]){1});
    ck_assert(signer && ingest_init(&ingest, scratch_database_create(), signer));
    ck_assert_ptr_nonnull(ingest.library = library_create());
    submitted = completed = 0;
    sem_init(&woken, 0, 0);
    ck_assert_ptr_nonnull(pipeline = pipeline_create(&ingest, wake, &woken));
}

static void stop(void)
{
    if (pipeline) {
        pipeline_stop(pipeline);
        pipeline_destroy(pipeline);
    }
    pipeline = NULL;
}

static void finish(void)
{
    stop();
    store_close(ingest.store);
    ingest_finish(&ingest);
    signer_destroy(signer);
    scratch_database_remove();
}

static void done(struct item *item)
{
    fates[item->index].place = completed++;
    fates[item->index].outcome = item->outcome;
    fates[item->index].found = item->request && item->request->look_up.served;
}

static size_t submit(struct item *item, bool ahead)
{
    item->index = submitted++;
    item->done = done;
    item->next = item; /* what is left of a queue that it waited in must not be followed */
    fates[item->index].ahead = item->ahead = ahead;
    pipeline_submit(pipeline, item);
    return submitted - 1;
}

static struct item *event_numbered(uint64_t number)
{
    struct event event = {0};
    event_begin(&event);
    event.kind = 3410;
    event.created_at = number;
    ck_assert(event_end(&event, text_of("")) && signer_sign(signer, &event));
    struct item *item = item_of_event(&event, 0);
    ck_assert_ptr_nonnull(item);
    item->row.served = true;
    event_finish(&event);
    return item;
}

static struct item *forged(struct item *item)
{
    ((struct packed_head *)item->data)->sig[5] ^= 1;
    return item;
}

static struct item *look_up(uint64_t number)
{
    struct item *event = event_numbered(number);
    struct request request = {REQUEST_LOOK_UP,
                              .look_up = {.subject = event->row.subject, .kind = event->row.kind}};
    memcpy(&request.look_up.head, event->data, sizeof request.look_up.head);
    free(event);
    return item_of_request(&request);
}

static void wait_until_completed(size_t count)
{
    while (completed < count) {
        struct news news;
        pipeline_flush(pipeline);
        sem_wait(&woken);
        pipeline_collect(pipeline, &news);
        news_finish(&news);
    }
}

/* Another connection that holds the write lock until it is closed. */
static struct store *lock_database(void)
{
    struct buffer error = {0};
    struct store *other = store_open(scratch_database, STORE_WRITE, &error);
    ck_assert_ptr_nonnull(other);
    while (store_begin(other), store_failed(other))
        store_commit(other);
    return other;
}

START_TEST(no_item_passes_an_earlier_one_unless_it_is_marked_ahead)
{
    struct dice dice = {(uint64_t)_i};
    while (submitted + 2 <= ITEMS_MAX) {
        uint64_t number = submitted;
        submit(event_numbered(number), dice_chance(&dice, 25));
        submit(look_up(number), false);
        if (dice_chance(&dice, 2))
            pipeline_flush(pipeline);
    }
    wait_until_completed(submitted);
    size_t latest = 0, latest_ahead = 0;
    for (size_t i = 0; i < submitted; i++) {
        ck_assert_int_eq(fates[i].outcome, OUTCOME_STORED);
        ck_assert(i % 2 == 0 || fates[i].found);
        ck_assert_uint_ge(fates[i].place, fates[i].ahead ? latest_ahead : latest);
        latest = fates[i].place > latest ? fates[i].place : latest;
        latest_ahead = fates[i].ahead ? fates[i].place : latest_ahead;
    }
    ck_assert_uint_eq(pipeline_status(pipeline).in_flight, 0);
}

START_TEST(a_move_passes_what_waits)
{
    struct store *other = lock_database();
    while (submitted < ITEMS_MAX - 1)
        submit(event_numbered(submitted), false);
    size_t move = submit(event_numbered(submitted), true);
    store_close(other);
    wait_until_completed(submitted);
    ck_assert_uint_lt(fates[move].place, ITEMS_MAX / 2);
}

START_TEST(a_forgery_is_refused_and_does_not_shut_out_the_original)
{
    submit(forged(event_numbered(1)), _i & 1);
    submit(event_numbered(1), _i & 2);
    wait_until_completed(2);
    uint64_t checks = pipeline_status(pipeline).signature_checks;
    submit(event_numbered(1), false);
    wait_until_completed(3);
    ck_assert_int_eq(fates[0].outcome, OUTCOME_FORGED);
    ck_assert_int_eq(fates[1].outcome, OUTCOME_STORED);
    ck_assert_int_eq(fates[2].outcome, OUTCOME_DUPLICATE);
    ck_assert_uint_eq(pipeline_status(pipeline).signature_checks, checks);
}

START_TEST(when_a_commit_fails_the_impatient_give_up_and_the_rest_are_tried_again)
{
    struct store *other = lock_database();
    struct item *impatient = event_numbered(1);
    impatient->impatient = true;
    submit(event_numbered(0), false);
    submit(impatient, _i);
    wait_until_completed(1);
    ck_assert_int_eq(fates[1].outcome, OUTCOME_FAILED);
    ck_assert_str_ne(pipeline_status(pipeline).failure, "");

    store_close(other);
    submit(look_up(1), false);
    wait_until_completed(3);
    ck_assert(fates[0].outcome == OUTCOME_STORED && !fates[2].found);
    ck_assert_str_eq(pipeline_status(pipeline).failure, "");
}

START_TEST(stopping_stores_what_is_in_flight)
{
    while (submitted < 500)
        submit(event_numbered(submitted), submitted % 7 == 0);
    stop();
    ck_assert_uint_eq(completed, 500);
    ck_assert_int_eq(sql_number(ingest.store, "SELECT count(*) FROM events", NULL), 500);
}

static enum outcome apply(struct item *item)
{
    int64_t next_ms;
    ingest_verify(ingest.verifier, item);
    ck_assert(ingest_apply(&ingest, item, clock_now, &next_ms));
    enum outcome outcome = item->outcome;
    free(item);
    return outcome;
}

START_TEST(an_event_is_stored_once_though_a_copy_passes_it_after_screening)
{
    stop();
    struct item *screened = event_numbered(1);
    struct item *last = forged(event_numbered(1));
    ingest_screen(&ingest, screened);
    ck_assert_int_eq(apply(event_numbered(1)), OUTCOME_STORED);
    ingest_screen(&ingest, last);
    ck_assert_int_eq(apply(screened), OUTCOME_DUPLICATE);
    ck_assert_int_eq(apply(last), OUTCOME_FORGED);
    ck_assert_int_eq(store_counter(ingest.store, "events"), 1);
}

void unit_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start, finish);
    tcase_add_loop_test(tests, no_item_passes_an_earlier_one_unless_it_is_marked_ahead, 0, 2);
    tcase_add_test(tests, a_move_passes_what_waits);
    tcase_add_test(tests, an_event_is_stored_once_though_a_copy_passes_it_after_screening);
    tcase_add_loop_test(tests, a_forgery_is_refused_and_does_not_shut_out_the_original, 0, 4);
    tcase_add_loop_test(
        tests, when_a_commit_fails_the_impatient_give_up_and_the_rest_are_tried_again, 0, 2);
    tcase_add_test(tests, stopping_stores_what_is_in_flight);
}
