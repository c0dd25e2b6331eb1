#include "daemon/ingest/transaction.h"
#include "storage/inquiries.h"

enum {
    /* The longest pauses, in seconds: between queries that fail, and that find nothing new. */
    FAILING_PAUSE_MAX = 60,
    FRUITLESS_PAUSE_MAX = 3600,
    /* About a day. After that, only the live subscription can bring what is missing. */
    FRUITLESS_ATTEMPTS_MAX = 36,
    AT_ONCE = 1
};

static int64_t retry_time(struct attempts attempts, int64_t pause_max)
{
    int64_t pause = (int64_t)1 << (attempts.count < 20 ? attempts.count : 20);
    return attempts.count == 0 ? AT_ONCE : attempts.tried_at + earlier(pause, pause_max);
}

/* When to ask next; INT64_MAX for never. */
static int64_t due_time(const struct ruling *ruling, struct attempts attempts)
{
    int64_t to_settle = INT64_MAX;
    int64_t to_find = INT64_MAX;
    if (ruling->due >= 0)
        to_settle =
            ruling->due > attempts.tried_at ? ruling->due : retry_time(attempts, FAILING_PAUSE_MAX);
    if (ruling->lacks && attempts.count < FRUITLESS_ATTEMPTS_MAX)
        to_find = retry_time(attempts, FRUITLESS_PAUSE_MAX);
    return earlier(to_settle, to_find);
}

static bool is_built_in(struct ingest *ingest, int64_t no)
{
    struct relay_record relay;
    return store_relay(ingest->store, no, &relay) && relay.followed && relay.built_in;
}

static void plan(struct ingest *ingest, int64_t session, int64_t relay, int64_t due,
                 struct attempts attempts)
{
    store_put_inquiry(ingest->store, session, relay, due, attempts, &ingest->ruling.inquiry);
    ingest->news.work = true;
}

void plan_inquiries(struct ingest *ingest, int64_t session)
{
    const struct ruling *ruling = &ingest->ruling;
    const struct outlet *outlets;
    size_t count = ruling->due >= 0 || ruling->lacks ? ingest_outlets(ingest, &outlets) : 0;
    bool planned = false;
    for (size_t i = 0; i < count; i++) {
        int64_t relay = outlets[i].relay;
        if (!outlets[i].followed || (ruling->relay && ruling->relay != relay))
            continue;
        struct attempts attempts = store_attempts(ingest->store, session, relay, &ruling->inquiry);
        plan(ingest, session, relay, due_time(ruling, attempts), attempts);
        planned = true;
    }
    /* The built-in relay has nothing to ask: its row only says when time will have passed. */
    if (!planned && ruling->due >= 0 && is_built_in(ingest, ruling->relay)) {
        plan(ingest, session, ruling->relay, ruling->due, (struct attempts){0, -1});
        planned = true;
    }
    if (!planned || ruling->relay)
        store_drop_inquiries(ingest->store, session, planned ? ruling->relay : 0);
}
