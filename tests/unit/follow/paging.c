#include "base/log.h"
#include "base/sha256.h"
#include "tests/unit/follow/rig.h"
#include "tests/unit/unit.h"
#include "validator/kinds.h"

static struct rig rig;

static bool all_taken(void)
{
    return rig.taken.count == rig.events.size / sizeof(struct event);
}

static unsigned roll(uint64_t *state, unsigned sides)
{
    ++*state;
    return sha256(state, sizeof *state).bytes[0] % sides;
}

/* A history with an empty group is never called whole. */
static void add_one_of_each(void)
{
    static const unsigned kinds[] = {KIND_PAIRING, KIND_GAME_SESSION, KIND_PLY, KIND_CONCLUSION};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        rig_add(&rig, kinds[i], 1, 9);
}

START_TEST(a_history_is_called_whole_only_when_it_is)
{
    static const unsigned kinds[] = {KIND_PLY, KIND_PLY, KIND_GAME_SESSION, KIND_PAIRING,
                                     KIND_CONCLUSION};
    unsigned whole = 0;
    unsigned cut = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        uint64_t dice = seed << 32;
        rig_init(&rig, seed);
        rig.cap = 1 + roll(&dice, 12);
        rig.nip77 = roll(&dice, 3) == 0;
        rig.excludes_bounds = !rig.nip77 && roll(&dice, 3) == 0;
        rig.gives_hints = roll(&dice, 3) == 0;
        add_one_of_each();
        unsigned seconds = 1 + roll(&dice, 20);
        for (unsigned count = roll(&dice, 80); count > 0; count--)
            rig_add(&rig, kinds[roll(&dice, COUNT_OF(kinds))], 1 + roll(&dice, seconds),
                    (uint8_t)roll(&dice, 4));
        rig_run(&rig, 20000);
        bool scanned = rig_record(&rig).scanned_at >= 0;
        ck_assert_int_eq(follower_status(rig.follower).state, FOLLOWER_LIVE);
        ck_assert_msg(!scanned || rig.scanned_events == rig.events.size / sizeof(struct event),
                      "seed %d lost events", (int)seed);
        ck_assert_msg(scanned || !rig.nip77, "seed %d gave up", (int)seed);
        whole += scanned && !rig.nip77;
        cut += !all_taken();
        rig_finish(&rig);
    }
    ck_assert(whole > 20 && cut > 5);
}

START_TEST(overlapping_pages_submit_each_event_once)
{
    rig_init(&rig, 0);
    rig.cap = 10;
    rig.nip77 = true;
    for (unsigned i = 0; i < 200; i++)
        rig_add(&rig, KIND_PLY, i < 100 ? i / 6 : 20 + i / 25, 0);
    rig_add(&rig, KIND_CONCLUSION, 50, 0); /* which the live subscription also brings */
    rig_run(&rig, 1000);
    for (const struct event *event = (const struct event *)rig.events.bytes + 1;
         (const char *)event < rig.events.bytes + rig.events.size; event++)
        ck_assert_uint_eq(id_map_get(&rig.taken, &event->id), 1);
    rig_finish(&rig);
}

START_TEST(a_page_that_older_events_show_to_be_cut_is_asked_for_again)
{
    rig_init(&rig, 0);
    rig.cap = 50;
    for (unsigned i = 0; i < 40; i++)
        rig_add(&rig, KIND_PAIRING, i, 0);
    for (unsigned i = 0; i < 12; i++)
        rig_add(&rig, KIND_PLY, i < 10 ? 100 : 99, 0);
    rig.first_cap = 3;
    rig_run(&rig, 10000);
    ck_assert(all_taken());
    rig_finish(&rig);
}

START_TEST(dates_at_either_end_of_time_are_paged_past)
{
    rig_init(&rig, 0);
    rig.cap = 3;
    rig_add(&rig, KIND_PAIRING, 1, 0);
    rig_add(&rig, KIND_GAME_SESSION, 1, 0);
    rig_add(&rig, KIND_CONCLUSION, 1, 0);
    for (uint64_t i = 0; i < 8; i++) {
        rig_add(&rig, KIND_PLY, UINT64_MAX - i / 2, 0);
        rig_add(&rig, KIND_PLY, i / 2, 0);
    }
    rig_run(&rig, 1000);
    ck_assert(all_taken());
    ck_assert_int_eq(rig_record(&rig).scanned_at, RIG_EPOCH);
    rig_finish(&rig);
}

START_TEST(catching_up_looks_back_a_bounded_way)
{
    rig_init(&rig, 0);
    add_one_of_each();
    rig_run(&rig, 1000);
    follower_disconnected(rig.follower, "gone", rig.now);
    for (unsigned i = 0; i < 4000; i++)
        rig_add(&rig, KIND_PLY, RIG_EPOCH - 10000 + i, 0);
    rig_run(&rig, 1000);
    ck_assert(rig.taken.count > 1900 && rig.taken.count < 2600);
    rig_finish(&rig);
}

void unit_tests(TCase *tests)
{
    log_set_level(LOG_ERR);
    tcase_add_test(tests, a_history_is_called_whole_only_when_it_is);
    tcase_add_test(tests, overlapping_pages_submit_each_event_once);
    tcase_add_test(tests, a_page_that_older_events_show_to_be_cut_is_asked_for_again);
    tcase_add_test(tests, dates_at_either_end_of_time_are_paged_past);
    tcase_add_test(tests, catching_up_looks_back_a_bounded_way);
}
