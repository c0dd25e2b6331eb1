/* Takes each request to the step that does it. The short ones are here. */
#include "daemon/ingest/transaction.h"
#include "storage/agenda.h"
#include "storage/bans.h"
#include "storage/members.h"
#include "storage/outbox_delivery.h"
#include "storage/pins.h"
#include "storage/republication.h"
#include "storage/subjects.h"

static void settle_outbox_entry(struct store *store, const struct request *request,
                                struct text packed)
{
    int64_t relay = request->outbox.relay;
    int64_t event = request->outbox.event;
    if (request->outbox.fate == OUTBOX_ACCEPTED)
        store_finish_delivery(store, relay, event);
    else if (request->outbox.fate == OUTBOX_POSTPONED)
        store_postpone_delivery(store, relay, event, request->outbox.time);
    else if (request->outbox.fate == OUTBOX_REFUSED)
        store_give_up_delivery(store, relay, event, request->outbox.time);
    else
        store_add_reissue(store, relay, event, request->outbox.time, packed);
}

/* Returns how many sessions are to be judged. */
static int64_t recheck(struct store *store, const struct request *request)
{
    if (request->recheck.all)
        return store_schedule_all(store);
    struct subject session = store_subject(store, &request->recheck.session);
    if (session.concluded)
        store_schedule(store, session.no, (struct appointment){0});
    return session.concluded;
}

static void rejudge(struct ingest *ingest, const struct id *id)
{
    int64_t session = store_subject(ingest->store, id).no;
    if (session)
        store_schedule(ingest->store, session,
                       (struct appointment){ingest->now.monotonic_ms, false});
}

void ingest_request(struct ingest *ingest, struct item *item)
{
    struct store *store = ingest->store;
    struct request *request = item->request;
    switch (request->type) {
    case REQUEST_CONFIGURE:
        ingest_configure(ingest, request->configure.config, request->configure.library);
        break;
    case REQUEST_NIP11:
        take_nip11(ingest, request);
        break;
    case REQUEST_WATCH:
        take_watch(ingest, request);
        break;
    case REQUEST_CURSOR:
        store_save_cursor(store, request->cursor.relay, &request->cursor.place);
        break;
    case REQUEST_SCAN:
        take_scan(ingest, request);
        break;
    case REQUEST_ANSWERS:
        take_answers(ingest, item);
        break;
    case REQUEST_PROBE:
        take_probe(ingest, request);
        break;
    case REQUEST_OUTAGE:
        take_outage(ingest, request);
        break;
    case REQUEST_TICK:
        take_tick(ingest, request);
        break;
    case REQUEST_DISTRUST:
        take_distrust(ingest, request);
        break;
    case REQUEST_OUTBOX:
        settle_outbox_entry(store, request, item_tail(item));
        break;
    case REQUEST_LOOK_UP:
        request->look_up.served = store_holding(store, &request->look_up.subject,
                                                request->look_up.kind, &request->look_up.head)
                                      .served;
        break;
    case REQUEST_REJUDGE:
        rejudge(ingest, &request->rejudge);
        break;
    case REQUEST_LARGE_RULING:
        take_large_ruling(ingest, request);
        break;
    case REQUEST_RECHECK:
        request->recheck.scheduled = recheck(store, request);
        break;
    case REQUEST_REPUBLISH:
        store_begin_republication(store);
        request->to_republish = store_republication_left(store);
        break;
    case REQUEST_BAN:
        request->ban.changed = store_is_banned(store, &request->ban.pubkey) != request->ban.banned;
        store_set_ban(store, &request->ban.pubkey, request->ban.banned, ingest_seconds(ingest));
        break;
    case REQUEST_MEMBER:
        request->member.changed =
            store_set_member(store, &request->member.pubkey, request->member.added);
        request->member.none_left = !store_has_members(store);
        break;
    case REQUEST_KEEP_RULES:
        store_keep_rules(store, &request->keep_rules);
        break;
    case REQUEST_RETENTION:
        run_retention(ingest, request->retention);
        break;
    }
}
