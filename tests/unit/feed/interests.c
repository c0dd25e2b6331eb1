#include "daemon/feed/interests.h"
#include "tests/unit/unit.h"

enum {
    STRANGERS = 1000,
    PLAYERS = 200
};

static struct feed feed;
static struct connection connections[STRANGERS + PLAYERS];
static struct subscription subscriptions[COUNT_OF(connections)];

static void visit(struct connection *connection, int64_t no)
{
    (void)no;
    connection->announced_count++;
}

static void subscribe(size_t index, const char *request)
{
    struct client_message message = {0};
    ck_assert(client_message_read(&message, text_of(request)));
    connections[index].feed = &feed;
    lws_dll2_add_tail(&connections[index].link, &feed.websockets);
    subscriptions[index] =
        (struct subscription){.connection = &connections[index], .filters = message.filters};
    ck_assert(interests_add(&subscriptions[index]));
    client_message_finish(&message);
}

/* Else a flood of such events would fill a player's backlog, and have him closed. */
START_TEST(an_event_that_meets_every_stranger_twice_passes_by_nearly_all_others)
{
    struct buffer request = {0};
    for (size_t i = 0; i < COUNT_OF(connections); i++) {
        buffer_clear(&request);
        buffer_printf(&request, "[\"REQ\",\"a\",{\"#t\":[\"%zu\"]}]", i - STRANGERS);
        subscribe(i, i < STRANGERS ? "[\"REQ\",\"a\",{\"kinds\":[3423]},{}]"
                                   : buffer_string(&request));
    }
    struct event event = {.kind = 3423};
    event_begin(&event);
    event_add_tag(&event, "t", "7", NULL);
    ck_assert(event_end(&event, text_of("")));
    interests_visit(&feed, &event, 1, visit);

    uint64_t players_told = 0;
    for (size_t i = 0; i < COUNT_OF(connections); i++) {
        if (i < STRANGERS || i == STRANGERS + 7)
            ck_assert_int_eq(connections[i].announced_count, 1);
        else
            players_told += connections[i].announced_count;
        interests_remove(&subscriptions[i]);
    }
    ck_assert_int_lt(players_told, PLAYERS / 20);
    event_finish(&event);
    buffer_finish(&request);
}

void unit_tests(TCase *tests)
{
    tcase_add_test(tests, an_event_that_meets_every_stranger_twice_passes_by_nearly_all_others);
}
