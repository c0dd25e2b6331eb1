#include "daemon/follow/backfill.h"

#include "base/log.h"
#include "base/sha256.h"
#include "daemon/follow/bounds.h"

#include <stdlib.h>

static const unsigned kinds_in[GROUP_COUNT] = {
    [GROUP_FOUNDINGS] = KINDS_RULE_SYSTEM | KINDS_FOUNDING,
    [GROUP_GAME_SESSIONS] = KINDS_GAME_SESSION,
    [GROUP_PLIES] = KINDS_PLY,
    [GROUP_ATTESTATIONS] = KINDS_ATTESTATION,
    [GROUP_CONCLUSIONS] = KINDS_CONCLUSION,
};

enum {
    /* Connections in a row that broke during a page, before inquiries get their turn first. */
    INTERRUPTIONS_MAX = 2,
    /* Events that a re-query asks for beyond what it expects, so that it is seldom empty. */
    REQUERY_SPARE = 16
};

/* One reading of every group, from the newest event back. */
struct pass {
    int64_t begun_at;
    struct query *query;
    unsigned kinds; /* that it reads */
    unsigned signs; /* of those, the ones that another query had just found */
    bool whole;     /* so far it has read the whole history, without a doubt */
    bool cut;
    unsigned failures;
    int64_t retry_ms;
};

/* Finds what the live subscription did not bring. */
struct requery {
    struct query *query;
    int64_t begun_at, begun_ms, due_ms;
    size_t expected;
    uint64_t lapses; /* of the subscription, when we last looked */
    unsigned failures;
};

/* A hidden Conclusion leaves no claim waiting, so no session's query would show that it is. */
struct conclusion_check {
    struct query *query;
    int64_t due_ms;
    unsigned failures;
    bool made; /* on this connection */
};

struct backfill {
    struct timers *timers;
    struct complaints *complaints;
    struct submitter *submitter;
    struct live *live;
    struct queries *queries;
    const struct buffer *timestampers;

    struct relay_cursor cursor, cursor_at_connection;
    struct pass pass;
    struct requery requery;
    struct conclusion_check check;
    bool planned, first_pass_ended; /* on this connection */
    uint64_t last_item;             /* of that pass */
    bool scan_in_flight;
    unsigned interruptions;
    unsigned kinds_seen; /* by any query, since a pass last went back for them */
    unsigned rereads;    /* passes in a row that went back for a group and found it empty again */
    int64_t reread_ms;
};

static const struct relay_cursor never_read = {-1, .unread = {true, true, true, true, true}};

struct backfill *backfill_create(struct timers *timers, struct complaints *complaints,
                                 struct submitter *submitter, struct live *live,
                                 struct queries *queries, const struct buffer *timestampers,
                                 const struct relay_cursor *saved)
{
    struct backfill *backfill = malloc(sizeof *backfill);
    if (backfill)
        *backfill = (struct backfill){timers,
                                      complaints,
                                      submitter,
                                      live,
                                      queries,
                                      timestampers,
                                      .cursor = saved ? *saved : never_read,
                                      .check.due_ms = NEVER};
    return backfill;
}

static void drop_queries(struct backfill *backfill)
{
    query_destroy(backfill->pass.query);
    query_destroy(backfill->requery.query);
    query_destroy(backfill->check.query);
    backfill->pass.query = backfill->requery.query = NULL;
    backfill->check = (struct conclusion_check){.due_ms = NEVER};
    backfill->planned = backfill->first_pass_ended = false;
}

void backfill_destroy(struct backfill *backfill)
{
    if (backfill)
        drop_queries(backfill);
    free(backfill);
}

void backfill_close(struct backfill *backfill)
{
    backfill->interruptions +=
        query_is_waiting(backfill->pass.query) || query_is_waiting(backfill->requery.query);
    drop_queries(backfill);
}

void backfill_start_over(struct backfill *backfill)
{
    if (backfill->planned)
        backfill->cursor = backfill->cursor_at_connection;
    drop_queries(backfill);
}

static void save(struct backfill *backfill)
{
    struct request request = {REQUEST_CURSOR,
                              .cursor = {backfill->submitter->relay, backfill->cursor}};
    submit_request(backfill->submitter, &request, text_of(""), false);
}

static unsigned kinds_followed(const struct backfill *backfill)
{
    return backfill->timestampers->size > 0 ? KINDS_SANKI : KINDS_UNATTESTED;
}

static unsigned kinds_unread(const struct backfill *backfill)
{
    unsigned kinds = 0;
    for (size_t group = 0; group < GROUP_COUNT; group++)
        kinds |= backfill->cursor.unread[group] ? kinds_in[group] : 0;
    return kinds & kinds_followed(backfill);
}

static void begin_pass(struct backfill *backfill, unsigned kinds)
{
    struct relay_cursor *cursor = &backfill->cursor;
    if (!cursor->backfilling) {
        cursor->floor = (uint64_t)later(0, cursor->position - CATCH_UP_MARGIN);
        cursor->backfilling = true;
        cursor->group = 0;
        cursor->until = FOREVER;
    }
    backfill->pass = (struct pass){timers_relay_time(backfill->timers), .kinds = kinds};
}

static void plan(struct backfill *backfill)
{
    struct relay_cursor *cursor = &backfill->cursor;
    struct timers *timers = backfill->timers;
    int64_t now = timers_relay_time(timers);
    /* A clock that ran ahead dated it, so there is no telling how long we were away. */
    if (cursor->position > now + CATCH_UP_MARGIN)
        *cursor = never_read;
    struct text timestampers = buffer_text(backfill->timestampers);
    struct id digest = sha256(timestampers.bytes, timestampers.size);
    if (!id_equal(&digest, &cursor->timestampers)) {
        cursor->timestampers = digest;
        cursor->unread[GROUP_ATTESTATIONS] = true;
        if (cursor->group >= GROUP_ATTESTATIONS) {
            cursor->group = GROUP_ATTESTATIONS;
            cursor->until = FOREVER;
        }
    }
    backfill->cursor_at_connection = *cursor;
    begin_pass(backfill, kinds_followed(backfill));
    backfill->requery = (struct requery){.lapses = live_lapses(backfill->live)};

    /* One that is resumed leaves what came meanwhile to the re-query. */
    if (cursor->group == 0 && cursor->until == FOREVER) {
        cursor->position = now;
        backfill->requery.due_ms = timers->now.monotonic_ms + REQUERY_INTERVAL;
        backfill->pass.whole = kinds_unread(backfill) == kinds_followed(backfill);
    }
    if (backfill->interruptions >= INTERRUPTIONS_MAX) {
        backfill->pass.whole = false;
        backfill->pass.retry_ms = timers_retry_at(timers, backfill->interruptions);
        backfill->requery.due_ms = later(backfill->requery.due_ms, backfill->pass.retry_ms);
    }
    backfill->planned = true;
    save(backfill);
}

static void add_kinds(const struct backfill *backfill, struct query *query, unsigned kinds,
                      uint64_t until, bool resumed)
{
    struct paging *paging = query_paging(query);
    struct selection selection = {kinds, .until = until};
    if (kinds == KINDS_ATTESTATION) {
        buffer_add(paging_pool(paging), backfill->timestampers->bytes,
                   backfill->timestampers->size);
        selection.lists[LIST_AUTHORS] = slice_close(paging_pool(paging), 0);
    }
    paging_add(paging, selection, resumed);
}

static void ask_for_group(struct backfill *backfill)
{
    const struct relay_cursor *cursor = &backfill->cursor;
    struct pass *pass = &backfill->pass;
    struct query_plan plan = {{.empty_pages_believed = 2,
                               .floor = cursor->unread[cursor->group] ? 0 : cursor->floor,
                               .lookback = CATCH_UP_LOOKBACK},
                              .begun_at = pass->begun_at,
                              .hindrance = HINDERS_BACKFILL};
    if ((pass->query = query_create(backfill->queries, &plan)))
        add_kinds(backfill, pass->query, kinds_in[cursor->group], cursor->until,
                  cursor->until != FOREVER && kinds_count(kinds_in[cursor->group]) == 1);
}

static void end_pass(struct backfill *backfill)
{
    struct pass *pass = &backfill->pass;
    struct timers *timers = backfill->timers;
    unsigned still_unread = pass->kinds & kinds_unread(backfill);
    backfill->cursor.backfilling = false;
    backfill->interruptions = 0;
    if (backfill->first_pass_ended) {
        backfill->rereads = still_unread & pass->signs ? backfill->rereads + 1 : 0;
        backfill->reread_ms = timers_retry_at(timers, backfill->rereads + 2);
        if (backfill->rereads == 0)
            complaints_withdraw(backfill->complaints, HINDERS_FINDING_GAMES);
        else if (backfill->rereads > 1)
            complain(backfill->complaints, HINDERS_FINDING_GAMES,
                     "it answers a filter of kinds alone with nothing, though it has such events "
                     "(nostr-rs-relay's limit_scrapers usually causes this)",
                     text_of(""));
        return;
    }
    if (pass->whole && pass->begun_at <= timers_relay_time(timers)) {
        live_report(backfill->live);
        struct request scan = {REQUEST_SCAN, .scan = {backfill->submitter->relay, pass->begun_at}};
        backfill->scan_in_flight = submit_request(backfill->submitter, &scan, text_of(""), true);
    }
    backfill->first_pass_ended = true;
    backfill->last_item = backfill->submitter->submitted;
    /* A second opinion on the empty groups. */
    if (still_unread)
        backfill->requery.due_ms = timers->now.monotonic_ms + NOTICE_DELAY;
    log_line(LOG_INFO, "%s: caught up%s", backfill->complaints->url,
             pass->cut ? ", with gaps: each game will be fetched by itself" : "");
}

static void next_group(struct backfill *backfill)
{
    backfill->cursor.until = FOREVER;
    if (backfill->cursor.group + 1 < GROUP_COUNT)
        backfill->cursor.group++;
    else
        end_pass(backfill);
}

static void follow_query(struct backfill *backfill)
{
    struct relay_cursor *cursor = &backfill->cursor;
    struct pass *pass = &backfill->pass;
    const struct paging_outcome *outcome = paging_outcome(query_paging(pass->query));
    enum query_state state = query_state(pass->query);
    pass->cut |= outcome->cut || outcome->unlisted.size > 0;
    pass->whole &= !pass->cut;
    if (state == QUERY_FAILED) {
        if (pass->retry_ms == 0)
            pass->retry_ms = timers_retry_at(backfill->timers, 2 + pass->failures++);
        if (timers_reached(backfill->timers, pass->retry_ms)) {
            pass->retry_ms = 0;
            query_resume(pass->query);
        }
    }
    if (state != QUERY_ENDED && outcome->reached == cursor->until)
        return;
    complaints_withdraw(backfill->complaints, HINDERS_BACKFILL);
    pass->failures = 0;
    cursor->until = outcome->reached;
    if (state == QUERY_ENDED) {
        cursor->unread[cursor->group] = outcome->kinds == 0 && !outcome->declared_empty;
        pass->whole &= outcome->kinds != 0;
        query_destroy(pass->query);
        pass->query = NULL;
        next_group(backfill);
    }
    save(backfill);
}

static void advance_pass(struct backfill *backfill)
{
    struct pass *pass = &backfill->pass;
    if (pass->query)
        follow_query(backfill);
    while (backfill->cursor.backfilling && !(kinds_in[backfill->cursor.group] & pass->kinds)) {
        next_group(backfill);
        save(backfill);
    }
    if (backfill->cursor.backfilling && !pass->query &&
        timers_reached(backfill->timers, pass->retry_ms)) {
        pass->retry_ms = 0;
        ask_for_group(backfill);
    }
}

/* An event of a group that came back empty is a sign that the answer may have been wrong. */
static void reread_on_a_sign(struct backfill *backfill)
{
    unsigned signs = backfill->kinds_seen & kinds_unread(backfill);
    unsigned kinds = 0;
    if (!signs || !timers_reached(backfill->timers, backfill->reread_ms))
        return;
    /* Where the relay showed nothing at all, what is wrong with one group is wrong with all. */
    for (size_t group = 0; group < GROUP_COUNT; group++)
        if (kinds_in[group] & signs || kinds_unread(backfill) == kinds_followed(backfill))
            kinds |= kinds_in[group];
    backfill->kinds_seen = 0;
    begin_pass(backfill, kinds & kinds_followed(backfill));
    backfill->pass.signs = signs;
}

/* With no `since`: a page that reaches older events shows that it was read, and is whole. */
static void begin_requery(struct backfill *backfill)
{
    struct requery *requery = &backfill->requery;
    int64_t now = timers_relay_time(backfill->timers);
    int64_t floor = later(0, earlier(now, backfill->cursor.position) - REQUERY_MARGIN);
    struct query_plan plan = {{.empty_pages_believed = 1,
                               .floor = (uint64_t)floor,
                               .first_limit = 2 * requery->expected + REQUERY_SPARE},
                              .begun_at = now,
                              .hindrance = HINDERS_REQUERY};
    plan.submits_from = plan.paging.floor;
    if (!(requery->query = query_create(backfill->queries, &plan)))
        return;
    requery->begun_at = now;
    requery->begun_ms = backfill->timers->now.monotonic_ms;
    requery->due_ms = NEVER;
    /* Events dated far ahead need not be read every half minute until then. */
    uint64_t until = (uint64_t)now + CATCH_UP_MARGIN;
    add_kinds(backfill, requery->query, KINDS_UNATTESTED, until, false);
    if (backfill->timestampers->size > 0)
        add_kinds(backfill, requery->query, KINDS_ATTESTATION, until, false);
}

static void end_requery(struct backfill *backfill)
{
    struct requery *requery = &backfill->requery;
    const struct paging_outcome *outcome = paging_outcome(query_paging(requery->query));
    unsigned unread = kinds_unread(backfill);
    int64_t pause = (int64_t)outcome->first_pages * IDLE_FILTER_INTERVAL;
    int64_t next_ms = requery->begun_ms + later(pause, REQUERY_INTERVAL);
    if (query_state(requery->query) == QUERY_FAILED) {
        next_ms = timers_retry_at(backfill->timers, 2 + requery->failures++);
    } else if (outcome->kinds || unread == kinds_followed(backfill)) {
        requery->failures = 0;
        requery->expected = outcome->recent;
        backfill->cursor.position = requery->begun_at;
        save(backfill);
        complaints_withdraw(backfill->complaints, HINDERS_REQUERY);
    }
    if (!backfill->cursor.backfilling && (unread & KINDS_OF_SESSIONS) == KINDS_GAME_SESSION &&
        !(backfill->kinds_seen & KINDS_GAME_SESSION))
        complain(backfill->complaints, HINDERS_FINDING_GAMES,
                 "it shows Plies and Conclusions but no Game Session (kind 3422 in strfry's "
                 "auth.restrictedReadKinds usually causes this)",
                 text_of(""));
    if (outcome->kinds & (KINDS_GAME_SESSION | KINDS_PLY) && !(outcome->kinds & KINDS_CONCLUSION) &&
        (outcome->recent > 0 || !backfill->check.made))
        backfill->check.due_ms = 0;
    requery->due_ms = earlier(requery->due_ms, next_ms);
    query_destroy(requery->query);
    requery->query = NULL;
}

static void begin_check(struct backfill *backfill)
{
    struct query_plan plan = {{.empty_pages_believed = 2,
                               .floor = FOREVER,
                               .first_limit = REQUERY_SPARE,
                               .counts_nothing = true},
                              .hindrance = HINDERS_FINDING_CONCLUSIONS,
                              .submits_from = FOREVER};
    if ((backfill->check.query = query_create(backfill->queries, &plan)))
        add_kinds(backfill, backfill->check.query, KINDS_CONCLUSION, FOREVER, false);
}

/* Games without a Conclusion prove nothing: anyone can leave some on a relay that has no others. */
static void end_check(struct backfill *backfill, bool keeps_evidence)
{
    struct conclusion_check *check = &backfill->check;
    const struct paging_outcome *outcome = paging_outcome(query_paging(check->query));
    bool failed = query_state(check->query) == QUERY_FAILED;
    bool gone = keeps_evidence && backfill->cursor.showed_conclusion && !outcome->declared_empty;
    bool hidden = !failed && !outcome->kinds && (outcome->count_denied || gone);
    query_destroy(check->query);
    *check = (struct conclusion_check){
        .due_ms = NEVER, .made = true, .failures = failed || hidden ? check->failures + 1 : 0};
    if (hidden) {
        complain(backfill->complaints, HINDERS_FINDING_CONCLUSIONS,
                 "it hides Conclusions from us, so its games are not judged (kind 3425 in "
                 "strfry's auth.restrictedReadKinds usually causes this)",
                 text_of(""));
        /* When one shows again, so may others that we have missed. */
        backfill->cursor.unread[GROUP_CONCLUSIONS] = true;
        backfill->kinds_seen &= ~(unsigned)KINDS_CONCLUSION;
    }
    if (check->failures > 0)
        check->due_ms = timers_retry_at(backfill->timers, 3 + check->failures);
    else
        complaints_withdraw(backfill->complaints, HINDERS_FINDING_CONCLUSIONS);
}

void backfill_tick(struct backfill *backfill, bool keeps_evidence)
{
    struct requery *requery = &backfill->requery;
    if (!backfill->planned && !live_is_settled(backfill->live))
        return;
    if (!backfill->planned)
        plan(backfill);
    /* Without the subscription, old events may be added unseen where the pass has been. */
    backfill->pass.whole &= live_is_open(backfill->live);
    uint64_t lapses = live_lapses(backfill->live);
    if (lapses != requery->lapses && live_is_open(backfill->live)) {
        backfill->pass.whole = false;
        requery->lapses = lapses;
        requery->due_ms = requery->begun_ms + NOTICE_DELAY;
    }

    backfill->kinds_seen |= queries_take_kinds(backfill->queries);
    backfill->cursor.showed_conclusion |= (backfill->kinds_seen & KINDS_CONCLUSION) != 0;
    if (!backfill->cursor.backfilling)
        reread_on_a_sign(backfill);
    if (backfill->cursor.backfilling)
        advance_pass(backfill);
    if (requery->query && query_state(requery->query) != QUERY_RUNNING)
        end_requery(backfill);
    if (!requery->query && timers_reached(backfill->timers, requery->due_ms))
        begin_requery(backfill);
    if (backfill->check.query && query_state(backfill->check.query) != QUERY_RUNNING)
        end_check(backfill, keeps_evidence);
    if (!backfill->check.query && timers_reached(backfill->timers, backfill->check.due_ms))
        begin_check(backfill);
    if (backfill->scan_in_flight && submitter_has_stored(backfill->submitter, backfill->last_item))
        backfill->scan_in_flight = false;
}

bool backfill_has_caught_up(const struct backfill *backfill)
{
    return backfill->first_pass_ended && backfill->submitter->stored >= backfill->last_item;
}

int64_t backfill_complete_to(const struct backfill *backfill)
{
    const struct relay_cursor *cursor = &backfill->cursor;
    if (!cursor->backfilling)
        return cursor->position;
    return cursor->floor ? (int64_t)cursor->floor + CATCH_UP_MARGIN : -1;
}

int64_t backfill_will_prove(const struct backfill *backfill)
{
    const struct pass *pass = &backfill->pass;
    bool hopeful =
        backfill->planned && backfill->cursor.backfilling && pass->whole && pass->failures == 0;
    return hopeful || backfill->scan_in_flight ? pass->begun_at : -1;
}
