/* The real lanes under floods of moves, with the test as the clock, the quotas and the writer. */
#include "daemon/club/lanes.h"
#include "daemon/club/club.h"
#include "tests/unit/unit.h"
#include "validator/kinds.h"

#include <stdlib.h>

enum {
    FLOODERS = 4000,
    PLY_BYTES = 700,
    KIB = 1024
};

/* A seat's pace, which the test's quotas read from the author. */
enum haste {
    PACED,
    HASTY
};

struct client {
    struct sender sender;
    int64_t sent_ms, answered_ms, longest_wait_ms;
    int answered, refused;
};

static struct lanes lanes;
static struct queue in_flight;
static int64_t now_ms;
static int outages;

struct moment clock_now(void)
{
    return (struct moment){now_ms, now_ms};
}

struct arrival club_arrival(struct club *club)
{
    (void)club;
    return (struct arrival){.received_at = now_ms / 1000};
}

void club_delayed(struct club *club, int64_t since_ms)
{
    (void)club, (void)since_ms;
    outages++;
}

enum move_pace quotas_classify(struct quotas *quotas, const struct contribution *event, int64_t now)
{
    (void)quotas, (void)now;
    return event->author.bytes[0] == PACED ? PACED_MOVE : HASTY_MOVE;
}

bool quotas_allow(const struct quotas *quotas, const struct contribution *event, int64_t now)
{
    (void)quotas, (void)event, (void)now;
    return true;
}

void quotas_charge(struct quotas *quotas, const struct contribution *event, int64_t now)
{
    (void)quotas, (void)event, (void)now;
}

void quotas_finish(struct quotas *quotas)
{
    (void)quotas;
}

void pipeline_submit(struct pipeline *pipeline, struct item *item)
{
    (void)pipeline;
    queue_push(&in_flight, item);
}

void pipeline_count_refusal(struct pipeline *pipeline, enum outcome outcome)
{
    (void)pipeline;
    ck_abort_msg("%s", outcome_name(outcome));
}

static void answer(struct sender *sender, const struct id *id, bool accepted, const char *reason)
{
    (void)id, (void)reason;
    struct client *client = (struct client *)sender;
    if (now_ms - client->sent_ms > client->longest_wait_ms)
        client->longest_wait_ms = now_ms - client->sent_ms;
    client->answered_ms = now_ms;
    client->answered++;
    client->refused += !accepted;
}

static void ignore(struct sender *sender)
{
    (void)sender;
}

/* Unless its last move is still unanswered. */
static void move(struct client *client, enum haste haste, size_t weight)
{
    if (!sender_is_idle(&client->sender))
        return;
    struct event event = {0};
    event_begin(&event);
    event.kind = KIND_PLY;
    event.created_at = (uint64_t)now_ms / 1000;
    event.pubkey.bytes[0] = haste;
    ck_assert(event_end(&event, text_of("")) && event_hash(&event, &event.id));
    client->sender.answer = answer;
    client->sender.played = client->sender.relieved = ignore;
    client->sent_ms = now_ms;
    lanes_receive(&lanes, &client->sender, &event, PLY_BYTES + (weight - 1) * KIB);
    event_finish(&event);
}

static void commit(int64_t takes_ms)
{
    now_ms += takes_ms;
    for (struct item *item; (item = queue_pop(&in_flight)); free(item)) {
        item->outcome = OUTCOME_STORED;
        item->done(item);
    }
    lanes_advance(&lanes);
}

static void start(void)
{
    ck_assert(lanes_init(&lanes, NULL));
    lanes.club = (struct club *)&lanes;
    lanes.connections = FLOODERS;
    now_ms = 1000000;
    outages = 0;
}

static void drain(int64_t commit_ms)
{
    while (in_flight.first)
        commit(commit_ms);
    lanes_finish(&lanes);
}

static struct client flooders[FLOODERS];

/* The flood is of each weight, paced or hasty; last, it is of all of those at once. */
START_TEST(no_flood_holds_a_light_move_for_a_second_or_makes_an_outage_of_a_heavy_one)
{
    static struct client newcomers[50];
    struct client premover = {0}, bot = {0}, cheat = {0};
    for (size_t step = 0; step < 4 * COUNT_OF(newcomers); step++) {
        for (size_t i = 0; i < FLOODERS; i++) {
            size_t manner = _i < 8 ? (size_t)_i : i % 8;
            move(&flooders[i], manner % 2 ? HASTY : PACED, 1 + manner / 2);
        }
        if (step % 4 == 0)
            move(&newcomers[step / 4], PACED, 1);
        move(&premover, PACED, 1);
        move(&bot, HASTY, 2);
        move(&cheat, PACED, 4);
        commit(25);
    }
    drain(25);
    for (size_t i = 0; i < COUNT_OF(newcomers); i++) {
        ck_assert(newcomers[i].answered == 1 && !newcomers[i].refused);
        ck_assert_int_lt(newcomers[i].longest_wait_ms, 1000);
    }
    ck_assert(premover.answered >= 5 && !premover.refused && premover.longest_wait_ms < 1000);
    ck_assert(bot.answered >= 5 && !bot.refused && bot.longest_wait_ms < 1000);
    ck_assert_int_gt(cheat.answered, 0);
    ck_assert_int_eq(outages, 0);
}

/* The flood is of heavy moves, or of light ones that each come on a new connection. */
START_TEST(a_player_waits_for_one_commit_beside_a_flood)
{
    struct client player = {0};
    for (size_t step = 0; step < 200; step++) {
        for (size_t i = 0; step > 0 && i < (_i ? 1000 : FLOODERS); i++) {
            if (_i && sender_is_idle(&flooders[i].sender))
                flooders[i] = (struct client){0};
            move(&flooders[i], PACED, _i ? 1 : 4);
        }
        if (step % 20 == 0)
            move(&player, PACED, 1);
        commit(25);
    }
    drain(25);
    ck_assert(player.answered == 10 && player.longest_wait_ms == 25);
}

/* Each flooder moves again as soon as it is answered, which is less often than the pace allows. */
START_TEST(a_flood_of_usual_moves_earns_no_pace_by_waiting)
{
    struct client player = {0};
    for (size_t step = 0; step < 1000; step++) {
        for (size_t i = 0; i < FLOODERS; i++)
            move(&flooders[i], PACED, 1);
        if (step == 300)
            player.longest_wait_ms = 0;
        if (now_ms - player.answered_ms >= 500)
            move(&player, PACED, 1);
        commit(5);
    }
    drain(5);
    ck_assert_int_gt(flooders[0].longest_wait_ms, 250);
    ck_assert(player.answered >= 9 && outages == 0);
    ck_assert_int_eq(player.longest_wait_ms, 5);
}

/* Each flooder rests just long enough to be prompt. One player came before them, and one after. */
START_TEST(a_paced_flood_is_passed_by_an_earlier_game_and_by_a_slower_one)
{
    struct client earlier = {0}, slower = {0};
    move(&earlier, PACED, 1);
    commit(5);
    now_ms += 1000;
    for (size_t step = 0; step < 2400; step++) {
        commit(5);
        for (size_t i = 0; i < FLOODERS; i++)
            if (now_ms - flooders[i].answered_ms >= 260)
                move(&flooders[i], PACED, 1);
        if (step == 600)
            slower.longest_wait_ms = 0;
        if (step % 60 == 59)
            move(&earlier, PACED, 1);
        if (step % 300 == 200)
            move(&slower, PACED, 1);
    }
    drain(5);
    ck_assert_int_gt(flooders[FLOODERS - 1].longest_wait_ms, 250);
    ck_assert(earlier.answered == 41 && slower.answered == 8 && outages == 0);
    ck_assert_int_le(earlier.longest_wait_ms, 10);
    ck_assert_int_le(slower.longest_wait_ms, 10);
}

START_TEST(a_paced_flood_from_crowded_addresses_is_passed_by_any_player_with_his_own)
{
    static const uint32_t crowd = 64, alone = 1;
    struct client player = {.sender.company = &alone};
    for (size_t step = 0; step < 1200; step++) {
        for (size_t i = 0; i < FLOODERS; i++) {
            flooders[i].sender.company = &crowd;
            if (now_ms - flooders[i].answered_ms >= 260)
                move(&flooders[i], PACED, 1);
        }
        if (step == 500)
            player.longest_wait_ms = 0;
        if (step > 10 && now_ms - player.answered_ms >= 520)
            move(&player, PACED, 1);
        commit(5);
    }
    drain(5);
    ck_assert(player.answered >= 9 && outages == 0);
    ck_assert_int_le(player.longest_wait_ms, 10);
}

START_TEST(a_writer_too_slow_for_the_light_moves_is_an_outage)
{
    for (size_t i = 0; i < FLOODERS; i++)
        move(&flooders[i], PACED, 1);
    drain(300);
    ck_assert_int_gt(outages, 0);
}

void unit_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start, NULL);
    tcase_add_loop_test(
        tests, no_flood_holds_a_light_move_for_a_second_or_makes_an_outage_of_a_heavy_one, 0, 9);
    tcase_add_loop_test(tests, a_player_waits_for_one_commit_beside_a_flood, 0, 2);
    tcase_add_test(tests, a_flood_of_usual_moves_earns_no_pace_by_waiting);
    tcase_add_test(tests, a_paced_flood_is_passed_by_an_earlier_game_and_by_a_slower_one);
    tcase_add_test(tests,
                   a_paced_flood_from_crowded_addresses_is_passed_by_any_player_with_his_own);
    tcase_add_test(tests, a_writer_too_slow_for_the_light_moves_is_an_outage);
}
