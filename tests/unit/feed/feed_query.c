/* Indexed queries against a filter that looks at every event, and shares no code with them. */
#include "storage/feed_query.h"
#include "base/dice.h"
#include "base/sha256.h"
#include "storage/events.h"
#include "storage/postings.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum trait {
    AUTHOR,
    KIND,
    TAG_E,
    TAG_P,
    TRAITS
};

enum {
    EVENTS = 1200,
    VALUES = 6,
    SECONDS = 60,
    REQUESTS = 400
};

static const unsigned kinds[VALUES] = {0, 7, 3423, 3425, 30420, 65535};

static struct sample {
    struct id id;
    unsigned traits[TRAITS]; /* a bit for each value that it has */
    uint64_t created_at;
    bool served, expected;
} samples[EVENTS];

static struct store *store;
static struct event event;
static char directory[] = "/tmp/sankid-query-XXXXXX";

static struct id key_numbered(unsigned value)
{
    return sha256(&value, sizeof value);
}

static void file_sample(struct sample *sample, struct dice *dice)
{
    unsigned author = (unsigned)dice_below(dice, VALUES);
    unsigned kind = (unsigned)dice_below(dice, VALUES);
    *sample = (struct sample){
        .id = sha256(dice, sizeof *dice),
        .traits = {1U << author, 1U << kind},
        .created_at = dice_chance(dice, 1) ? INT64_MAX : dice_below(dice, SECONDS),
        .served = dice_chance(dice, 90),
    };
    event_begin(&event);
    for (uint64_t tags = dice_below(dice, 4); tags > 0; tags--) {
        unsigned value = (unsigned)dice_below(dice, VALUES);
        struct id named = key_numbered(value);
        enum trait trait = dice_chance(dice, 50) ? TAG_E : TAG_P;
        event_add_tag(&event, trait == TAG_E ? "e" : "P", id_hex(&named).text, NULL);
        sample->traits[trait] |= 1U << value;
    }
    /* So many that the tags above are posted later. */
    for (int tags = dice_chance(dice, 3) ? 200 : 0; tags > 0; tags--)
        event_add_tag(&event, "t", "filler", NULL);
    ck_assert(event_end(&event, text_of("")));
    event.id = sample->id;
    event.pubkey = key_numbered(author);
    event.kind = (uint16_t)kinds[kind];
    event.created_at = sample->created_at;

    struct buffer packed = {0};
    event_pack(&event, &packed);
    store_add_event(store, &(struct event_row){.packed = buffer_text(&packed),
                                               .subject = event.id,
                                               .kind = event.kind,
                                               .served = sample->served});
    buffer_finish(&packed);
}

static int newest_then_lowest_id(const void *left, const void *right)
{
    const struct sample *a = left;
    const struct sample *b = right;
    if (a->created_at != b->created_at)
        return a->created_at > b->created_at ? -1 : 1;
    return memcmp(&a->id, &b->id, sizeof a->id);
}

static void fill_store(struct dice *dice)
{
    struct buffer text = {0};
    ck_assert(mkdtemp(directory) && chdir(directory) == 0);
    store = store_open("feed.db", STORE_WRITE, &text);
    ck_assert_msg(store, "%s", buffer_string(&text));
    store_begin(store);
    for (size_t i = 0; i < EVENTS; i++)
        file_sample(&samples[i], dice);
    ck_assert(store_commit(store));
    qsort(samples, EVENTS, sizeof *samples, newest_then_lowest_id);
}

static void remove_store(void)
{
    store_close(store);
    event_finish(&event);
    static const char *const files[] = {"feed.db", "feed.db-wal", "feed.db-shm"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        remove(files[i]);
    ck_assert_int_eq(rmdir(directory), 0);
}

static void end_list(struct buffer *text)
{
    text->size -= text->bytes[text->size - 1] == ',';
    buffer_add_string(text, "],");
}

/* Writes a list for the trait, and rules out the samples that have none of its values. */
static void invent_list(struct dice *dice, enum trait trait, struct buffer *text, bool *passes)
{
    static const char *const names[] = {"authors", "kinds", "#e", "#P"};
    unsigned listed = 0;
    buffer_printf(text, "\"%s\":[", names[trait]);
    for (uint64_t count = dice_below(dice, 5); count > 0; count--) {
        unsigned value = (unsigned)dice_below(dice, VALUES);
        struct id key = key_numbered(value);
        listed |= 1U << value;
        if (trait == KIND)
            buffer_printf(text, "%u,", kinds[value]);
        else
            buffer_printf(text, "\"%s\",", id_hex(&key).text);
    }
    end_list(text);
    for (size_t i = 0; i < EVENTS; i++)
        passes[i] &= (samples[i].traits[trait] & listed) != 0;
}

static void invent_ids(struct dice *dice, struct buffer *text, bool *passes)
{
    buffer_add_string(text, "\"ids\":[");
    for (size_t i = 0; i < EVENTS; i++) {
        if (dice_chance(dice, 3))
            buffer_printf(text, "\"%s\",", id_hex(&samples[i].id).text);
        else
            passes[i] = false;
    }
    end_list(text);
}

/* Writes a filter and marks the samples that it selects. True when it has a limit. */
static bool invent_filter(struct dice *dice, struct buffer *text)
{
    bool passes[EVENTS];
    memset(passes, true, sizeof passes);
    buffer_add_string(text, ",{");
    for (enum trait trait = 0; trait < TRAITS; trait++)
        if (dice_chance(dice, 35))
            invent_list(dice, trait, text, passes);
    if (dice_chance(dice, 15))
        invent_ids(dice, text, passes);
    uint64_t since = dice_chance(dice, 30) ? dice_below(dice, SECONDS) : 0;
    uint64_t until = dice_chance(dice, 30) ? dice_below(dice, SECONDS) : UINT64_MAX;
    bool limited = dice_chance(dice, 50);
    uint64_t limit = limited ? dice_below(dice, 40) : EVENTS;
    if (limited)
        buffer_printf(text, "\"limit\":%ju,", (uintmax_t)limit);
    buffer_printf(text, "\"since\":%ju,\"until\":%ju}", (uintmax_t)since, (uintmax_t)until);

    for (size_t i = 0; i < EVENTS && limit > 0; i++) {
        struct sample *sample = &samples[i];
        if (passes[i] && sample->served && sample->created_at >= since &&
            sample->created_at <= until) {
            sample->expected = true;
            limit--;
        }
    }
    return limited;
}

/* NULL when the query gives just the expected samples, once each and in order. */
static const char *run_in_slices(struct feed_query *query, struct dice *dice, bool ties_ordered)
{
    const struct sample *last = NULL;
    for (enum query_step step = QUERY_PAUSED; step != QUERY_ENDED;) {
        int effort = 1 + (int)dice_below(dice, 8);
        int64_t no = 0;
        store_begin(store);
        if (dice_below(dice, 500) == 0)
            store_settle_postings(store);
        step = feed_query_next(query, store, &effort, &event, &no);
        if (!store_commit(store))
            return store_error(store);
        if (step != QUERY_FOUND)
            continue;
        struct sample *found =
            bsearch(&(struct sample){.id = event.id, .created_at = event.created_at}, samples,
                    EVENTS, sizeof *samples, newest_then_lowest_id);
        if (!found || !found->expected)
            return "an event too many";
        if (last && (ties_ordered ? found < last : found->created_at > last->created_at))
            return "out of order";
        found->expected = false;
        last = found;
    }
    for (size_t i = 0; i < EVENTS; i++)
        if (samples[i].expected)
            return "an event too few";
    return NULL;
}

START_TEST(agrees_with_a_naive_filter)
{
    struct dice dice = {(uint64_t)_i};
    struct client_message message = {0};
    struct buffer text = {0};
    fill_store(&dice);
    ck_assert_int_gt(store_next_partly_posted(store, 0), 0);
    for (int request = 0; request < REQUESTS; request++) {
        bool limited = false;
        buffer_clear(&text);
        buffer_add_string(&text, "[\"REQ\",\"a\"");
        for (uint64_t count = 1 + dice_below(&dice, 3); count > 0; count--)
            limited |= invent_filter(&dice, &text);
        buffer_add_char(&text, ']');
        ck_assert(client_message_read(&message, buffer_text(&text)));
        struct feed_query *query = feed_query_create(&message.filters);
        const char *fault = run_in_slices(query, &dice, limited);
        ck_assert_msg(!fault, "%s: %.1500s", fault, buffer_string(&text));
        feed_query_destroy(query);
    }
    ck_assert_int_eq(store_next_partly_posted(store, 0), 0);
    client_message_finish(&message);
    buffer_finish(&text);
    remove_store();
}

void unit_tests(TCase *tests)
{
    tcase_add_loop_test(tests, agrees_with_a_naive_filter, 1, 3);
}
