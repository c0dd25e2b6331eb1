/* The queue in front of the native kernel, which here takes a turn only when the test lets it. */
#include "modules/queue.h"
#include "tests/unit/unit.h"

#include <semaphore.h>
#include <stdlib.h>

enum {
    START = 1000,
    FLOOD = 40
};

static const char mate_in_one[] = "7k^/8/6K^1/8/8/8/8/R7 / W/w";
static const char mate[] = "[\"a1\",\"a8\",null]";
static const struct sanki_period period = {.duration = 300};

static sem_t allowed, woken;
static uint8_t woken_sessions[64];
static size_t woken_count;
static size_t questions_answered;

static bool answer_when_allowed(void *rules, struct kernel_query *query)
{
    sem_wait(&allowed);
    questions_answered += query->question_count;
    return answer_natively(rules, query);
}

static void wake(void *context, const struct id *session)
{
    (void)context;
    woken_sessions[woken_count++] = session->bytes[0];
    sem_post(&woken);
}

static struct module_queue *queue_create(void)
{
    sem_init(&allowed, 0, 0);
    sem_init(&woken, 0, 0);
    woken_count = questions_answered = 0;
    return module_queue_create(answer_when_allowed, (void *)sanki_rules_builtin(), wake, NULL);
}

static void take_turn(void)
{
    sem_post(&allowed);
    sem_wait(&woken);
}

struct asking {
    uint8_t session;
    size_t question_count; /* one a second, from START + 1 */
    uint64_t mate_at;
    size_t padding; /* bytes in a further Ply */

    size_t given, chain_length;
    struct claim last;
};

static struct asking ask(struct module_queue *queue, struct asking asking)
{
    struct question questions[FLOOD];
    for (size_t i = 0; i < asking.question_count; i++)
        questions[i] = (struct question){.cutoff = START + 1 + i};
    char *padding = calloc(1, asking.padding + 1);
    struct sanki_ply plies[] = {
        {{1}, mate, strlen(mate), asking.mate_at, .step = 1},
        {{2}, padding, asking.padding, START, .step = 9},
    };
    struct kernel_query query = {
        .session = {{asking.session}},
        .play = {mate_in_one, strlen(mate_in_one), &period, 1, START, plies, COUNT_OF(plies)},
        .questions = questions,
        .question_count = asking.question_count,
        .wants_chain = true};
    ck_assert(module_queue_ask(queue, &query));
    for (size_t i = 0; i < asking.question_count; i++)
        asking.given += questions[i].answer == ANSWER_GIVEN;
    asking.last = questions[asking.question_count - 1].verdict;
    asking.chain_length = chain_length(&query.chain);
    buffer_finish(&query.chain.timings);
    free(padding);
    return asking;
}

START_TEST(a_flooded_session_lets_another_have_its_turn)
{
    struct module_queue *queue = queue_create();
    struct asking flooded = {.session = 1, .question_count = FLOOD, .mate_at = START + 20};
    struct asking other = {.session = 2, .question_count = 1, .mate_at = START};
    ck_assert_uint_eq(ask(queue, flooded).given, 0);
    ck_assert_uint_eq(ask(queue, flooded).given, 0);
    ck_assert_uint_eq(ask(queue, other).given, 0);
    take_turn();
    ck_assert_uint_lt(ask(queue, flooded).given, FLOOD);
    take_turn();
    ck_assert_str_eq(ask(queue, other).last.status, "checkmate");
    while (ask(queue, flooded).given < FLOOD)
        take_turn();
    ck_assert_uint_eq(ask(queue, flooded).chain_length, 1);
    ck_assert_uint_eq(questions_answered, FLOOD + 1);
    module_queue_destroy(queue);
}
END_TEST

START_TEST(an_answer_depends_only_on_the_plies_up_to_its_cutoff)
{
    struct module_queue *queue = queue_create();
    struct asking asking = {.question_count = 10, .mate_at = START + 8};
    ask(queue, asking);
    take_turn();
    ck_assert_uint_eq(ask(queue, asking).chain_length, 1);
    asking.mate_at = START + 11;
    ck_assert_uint_eq(ask(queue, asking).given, 7);
    ck_assert_uint_eq(ask(queue, asking).chain_length, 0);
    take_turn();
    ck_assert_str_eq(ask(queue, asking).last.status, "resignation");
    module_queue_destroy(queue);
}
END_TEST

START_TEST(a_session_keeps_its_place_when_there_is_no_room_for_its_plies)
{
    struct module_queue *queue = queue_create();
    struct asking small = {.session = 1, .question_count = 1, .mate_at = START};
    ask(queue, small);
    ask(queue, (struct asking){.session = 2, .question_count = 1, .padding = 32 << 20});
    small.session = 3;
    ask(queue, small);
    take_turn();
    take_turn();
    sem_wait(&woken);
    ck_assert_mem_eq(woken_sessions, "\1\2\3", 3);
    ck_assert_uint_eq(ask(queue, small).given, 0);
    take_turn();
    ck_assert_uint_eq(ask(queue, small).given, 1);
    module_queue_destroy(queue);
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_test(tests, a_flooded_session_lets_another_have_its_turn);
    tcase_add_test(tests, an_answer_depends_only_on_the_plies_up_to_its_cutoff);
    tcase_add_test(tests, a_session_keeps_its_place_when_there_is_no_room_for_its_plies);
}
