#include "storage/sql.h"

enum {
    APPLICATION_ID = 0x53414e4b, /* "SANK" */
    CHECKED_PAGES_MAX = 4096
};

/* Event ids are random, and a random insert into a large index costs a page. So events are
 * appended, and their indexes lead with a number that is close to that of other recent events. */
static const char events[] =
    /* An id that events are filed under: see event_subject(). For replaceable events, the address.
     * event: the event with this very id, if it is of kind 3417 to 3422.
     * concluded: Conclusions are filed here. wanted: `interests` has rows for it.
     * sealed: the evidence was pruned, so the judgements stand and nothing more is filed. */
    "CREATE TABLE subjects(no INTEGER PRIMARY KEY, id BLOB NOT NULL UNIQUE,"
    " event INTEGER NOT NULL DEFAULT 0, concluded INTEGER NOT NULL DEFAULT 0,"
    " wanted INTEGER NOT NULL DEFAULT 0, sealed INTEGER NOT NULL DEFAULT 0);"
    /* Numbers only grow, and are never used again. relay, received_at and asked_at are the first
     * delivery's; body is nostr/packed.h's. served: it has postings, and the feed serves it. */
    "CREATE TABLE events(no INTEGER PRIMARY KEY, subject INTEGER NOT NULL,"
    " fingerprint INTEGER NOT NULL, kind INTEGER NOT NULL, relay INTEGER NOT NULL,"
    " received_at INTEGER NOT NULL, asked_at INTEGER NOT NULL, served INTEGER NOT NULL,"
    " body BLOB NOT NULL);"
    "CREATE INDEX events_by_subject ON events(subject, fingerprint);"
    "CREATE INDEX events_by_id ON events(no >> 16, fingerprint);"
    /* Deliveries by other relays than the first. */
    "CREATE TABLE copies(event INTEGER, relay INTEGER, received_at INTEGER NOT NULL,"
    " asked_at INTEGER NOT NULL, PRIMARY KEY(event, relay)) WITHOUT ROWID;"
    /* The feed's index: see storage/postings.h. */
    "CREATE TABLE postings(key INTEGER, kind INTEGER, created_at INTEGER, event INTEGER,"
    " PRIMARY KEY(key, kind, created_at, event)) WITHOUT ROWID;"
    "CREATE TABLE counters(name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;";

static const char relays[] =
    /* Keyed by the URL that players designate. The columns are those of struct relay_record. */
    "CREATE TABLE relays(no INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE,"
    " followed, built_in, past_tolerance, trusted_since, keeps_evidence, settle, grace,"
    " publish_notices, publish_results, met_at, vouched_since, advertised_tolerance,"
    " advertised_since, advertised_keeps, keeps_since, scanned_at, position TEXT);"
    "CREATE TABLE timestampers(pubkey BLOB PRIMARY KEY, relay INTEGER NOT NULL) WITHOUT ROWID;"
    "CREATE TABLE watches(relay INTEGER, since INTEGER, until INTEGER NOT NULL,"
    " PRIMARY KEY(relay, since)) WITHOUT ROWID;"
    /* What the built-in relay took in these spans was lost when a backup was restored. */
    "CREATE TABLE holes(relay INTEGER NOT NULL, since INTEGER NOT NULL,"
    " until INTEGER NOT NULL, last_event INTEGER NOT NULL);"
    /* When the latest query for one session began that ran to its end. */
    "CREATE TABLE proofs(session INTEGER, relay INTEGER, begun_at INTEGER NOT NULL,"
    " PRIMARY KEY(session, relay)) WITHOUT ROWID;"
    /* Sessions that wait for a relay: ask it at `due`, on its clock. See struct inquiry. */
    "CREATE TABLE inquiries(session INTEGER, relay INTEGER, due INTEGER NOT NULL,"
    " attempts INTEGER NOT NULL, tried_at INTEGER NOT NULL,"
    " ids BLOB, founding BLOB, first BLOB, second BLOB,"
    " timestamper BLOB, PRIMARY KEY(session, relay)) WITHOUT ROWID;"
    "CREATE INDEX inquiries_by_due ON inquiries(relay, due);";

static const char judgements[] =
    /* One row for each Game Session held, conforming or not; `no` is its subject. */
    "CREATE TABLE sessions(no INTEGER PRIMARY KEY, created_at INTEGER NOT NULL,"
    " first BLOB, second BLOB, first_variant TEXT, second_variant TEXT,"
    " relay INTEGER NOT NULL DEFAULT 0, unknown_rules BLOB,"
    " result INTEGER NOT NULL DEFAULT 0, result_conclusion INTEGER NOT NULL DEFAULT 0);"
    "CREATE INDEX sessions_by_time ON sessions(created_at);"
    "CREATE INDEX sessions_by_first ON sessions(first, created_at);"
    "CREATE INDEX sessions_by_second ON sessions(second, created_at);"
    "CREATE INDEX sessions_by_rules ON sessions(unknown_rules) WHERE unknown_rules NOT NULL;"
    /* notice: the one that stands, or 0. notices: how many were ever issued. */
    "CREATE TABLE judgements(no INTEGER PRIMARY KEY, conclusion BLOB NOT NULL UNIQUE,"
    " session INTEGER NOT NULL, signer BLOB NOT NULL, created_at INTEGER NOT NULL,"
    " state INTEGER NOT NULL, reason INTEGER NOT NULL, notice INTEGER NOT NULL DEFAULT 0,"
    " notices INTEGER NOT NULL DEFAULT 0, noticed_at INTEGER NOT NULL DEFAULT 0,"
    " json TEXT NOT NULL);"
    "CREATE INDEX judgements_by_session ON judgements(session);"
    "CREATE INDEX judgements_by_state ON judgements(state, created_at);"
    /* The counters state0 to state3 count the judgements in each enum state. */
    "INSERT INTO counters VALUES('state0', 0), ('state1', 0), ('state2', 0), ('state3', 0);"
    "CREATE TRIGGER judgement_added AFTER INSERT ON judgements BEGIN"
    " UPDATE counters SET value = value + 1 WHERE name = 'state' || new.state; END;"
    "CREATE TRIGGER judgement_removed AFTER DELETE ON judgements BEGIN"
    " UPDATE counters SET value = value - 1 WHERE name = 'state' || old.state; END;"
    "CREATE TRIGGER judgement_changed AFTER UPDATE OF state ON judgements BEGIN"
    " UPDATE counters SET value = value - 1 WHERE name = 'state' || old.state;"
    " UPDATE counters SET value = value + 1 WHERE name = 'state' || new.state; END;"
    /* Sessions to judge again when something is filed under `subject`. */
    "CREATE TABLE interests(subject INTEGER, session INTEGER,"
    " PRIMARY KEY(subject, session)) WITHOUT ROWID;"
    /* Sessions to judge, from `at` on the monotonic clock; those in bulk after the others. */
    "CREATE TABLE agenda(session INTEGER PRIMARY KEY, bulk INTEGER NOT NULL, at INTEGER NOT NULL);"
    "CREATE INDEX agenda_in_order ON agenda(bulk, at);";

static const char service[] =
    /* Sent in order of rank, then event; due is on our wall clock. See storage/outbox.h. */
    "CREATE TABLE outbox(relay INTEGER, event INTEGER, session INTEGER NOT NULL,"
    " player INTEGER NOT NULL, rank INTEGER NOT NULL, queued_at INTEGER NOT NULL,"
    " due INTEGER NOT NULL DEFAULT 0, attempts INTEGER NOT NULL DEFAULT 0,"
    " PRIMARY KEY(event, relay)) WITHOUT ROWID;"
    "CREATE INDEX outbox_in_order ON outbox(relay, rank, event, due);"
    "CREATE INDEX outbox_by_session ON outbox(session, relay, rank);"
    "CREATE INDEX outbox_by_player ON outbox(player, relay, rank);"
    "CREATE TRIGGER outbox_added AFTER INSERT ON outbox BEGIN"
    " INSERT INTO counters VALUES('outbox' || new.relay, 1)"
    " ON CONFLICT DO UPDATE SET value = value + 1; END;"
    "CREATE TRIGGER outbox_removed AFTER DELETE ON outbox BEGIN"
    " UPDATE counters SET value = value - 1 WHERE name = 'outbox' || old.relay; END;"
    /* One of our events, signed again for a relay that wants proof of work or a fresh date. */
    "CREATE TABLE reissues(no INTEGER PRIMARY KEY, event INTEGER NOT NULL,"
    " relay INTEGER NOT NULL, created_at INTEGER NOT NULL, body BLOB NOT NULL);"
    "CREATE INDEX reissues_by_event ON reissues(event, relay);"
    "CREATE TABLE bans(pubkey BLOB PRIMARY KEY, since INTEGER NOT NULL) WITHOUT ROWID;"
    /* The rules and Open Challenges that held sessions name: see storage/pins.h. */
    "CREATE TABLE pins(id BLOB PRIMARY KEY, sessions INTEGER NOT NULL) WITHOUT ROWID;"
    /* Events that retention found to belong to no session. */
    "CREATE TABLE strays(event INTEGER PRIMARY KEY, size INTEGER NOT NULL);";

/* The state of a session is that of its leading judgement: see storage/listings.c. */
#define SET_STATE                                                                                  \
    "UPDATE sessions SET state = coalesce((SELECT state FROM judgements"                           \
    " WHERE session = sessions.no AND reason != 5"                                                 \
    " ORDER BY reason = 0 DESC, created_at DESC, no DESC), 4)"
#define COUNT_REASON(row, amount)                                                                  \
    " INSERT INTO counters VALUES('reason' || " row ".reason, " amount ")"                         \
    " ON CONFLICT DO UPDATE SET value = value + excluded.value;"

/* clang-format off */
static const char listings[] =
    "CREATE INDEX judgements_by_lead ON judgements(session, reason = 0, created_at)"
    " WHERE reason != 5;"
    "ALTER TABLE sessions ADD state INTEGER NOT NULL DEFAULT 4;" SET_STATE ";"
    "CREATE INDEX sessions_by_state ON sessions(state, created_at);"
    "CREATE INDEX judgements_by_reason ON judgements(reason, created_at);"
    /* The counters reason0 and so on count the judgements with each enum reason. */
    "INSERT INTO counters SELECT 'reason' || reason, count(*) FROM judgements GROUP BY reason;"
    "CREATE TRIGGER reason_added AFTER INSERT ON judgements BEGIN"
    COUNT_REASON("new", "1") SET_STATE " WHERE no = new.session; END;"
    "CREATE TRIGGER reason_removed AFTER DELETE ON judgements BEGIN"
    COUNT_REASON("old", "-1") SET_STATE " WHERE no = old.session; END;"
    "CREATE TRIGGER reason_changed AFTER UPDATE OF reason ON judgements"
    " WHEN new.reason != old.reason BEGIN"
    COUNT_REASON("old", "-1") COUNT_REASON("new", "1") SET_STATE " WHERE no = new.session; END;";
/* clang-format on */

static const char operation[] =
    /* The columns are those of struct identity; the greatest number is the one in use. */
    "CREATE TABLE identities(no INTEGER PRIMARY KEY, pubkey BLOB NOT NULL UNIQUE,"
    " key_file TEXT NOT NULL, signs_all INTEGER NOT NULL);"
    "CREATE TABLE members(pubkey BLOB PRIMARY KEY) WITHOUT ROWID;"
    /* One row while `sankictl republish` is under way: the judgements that it has yet to pass. */
    "CREATE TABLE republication(no INTEGER PRIMARY KEY, after INTEGER NOT NULL,"
    " last INTEGER NOT NULL);"
    /* Rule Systems that the operator added, which stay though no session names them. */
    "CREATE TABLE kept_rules(id BLOB PRIMARY KEY) WITHOUT ROWID;"
    /* Each name of a relay: when it was added, or 0 with the relay, and the last event by then. */
    "CREATE TABLE names(name TEXT PRIMARY KEY, relay INTEGER NOT NULL, since INTEGER NOT NULL,"
    " last_event INTEGER NOT NULL, listed INTEGER NOT NULL) WITHOUT ROWID;"
    "INSERT INTO names SELECT name, no, 0, 0, 1 FROM relays;";

static const char lookups[] =
    /* With the kind, so that events of one kind are found however many of another there are. */
    "DROP INDEX events_by_subject;"
    "CREATE INDEX events_by_subject ON events(subject, kind, fingerprint);"
    /* See storage/id_index.h. */
    "CREATE TABLE ids(fingerprint INTEGER, event INTEGER,"
    " PRIMARY KEY(fingerprint, event)) WITHOUT ROWID;"
    "CREATE TABLE id_merge(merged INTEGER NOT NULL, merging INTEGER NOT NULL,"
    " fingerprint INTEGER NOT NULL);"
    "INSERT INTO id_merge VALUES(0, 0, 0);"
    /* Strays that wait for their deadline, since they may yet start a game. */
    "CREATE TABLE offers(until INTEGER, event INTEGER, size INTEGER NOT NULL,"
    " PRIMARY KEY(until, event)) WITHOUT ROWID;";

/* The numbers are those of enum way, enum fact and enum ledger_source; 2^63 - 1 is NEVER. */
static const char ledger[] =
    /* way and sent_after are struct arrival's. vanished_at: see struct delivery; else NULL. */
    "ALTER TABLE events RENAME asked_at TO sent_after;"
    "ALTER TABLE events ADD way INTEGER NOT NULL DEFAULT 1;"
    "ALTER TABLE events ADD vanished_at INTEGER;"
    "UPDATE events SET way = 0, sent_after = received_at WHERE sent_after = 0;"
    /* serial: a number taken from those of the events, which tells when the copy came. */
    "ALTER TABLE copies RENAME asked_at TO sent_after;"
    "ALTER TABLE copies ADD way INTEGER NOT NULL DEFAULT 1;"
    "ALTER TABLE copies ADD serial INTEGER NOT NULL DEFAULT 0;"
    "UPDATE copies SET way = 0, sent_after = received_at WHERE sent_after = 0;"
    "CREATE TABLE deletions(event INTEGER PRIMARY KEY, author BLOB NOT NULL,"
    " received_at INTEGER NOT NULL);"
    "CREATE INDEX deletions_by_author ON deletions(author, received_at);"
    /* See validator/ledger.h. With NOT NULL here, SQLite 3.40's check would call it damaged. */
    "CREATE TABLE ledger(relay INTEGER, fact INTEGER, since INTEGER, source INTEGER,"
    " until INTEGER, value INTEGER,"
    " PRIMARY KEY(relay, fact, since, source, value)) WITHOUT ROWID;"
    /* Version 1 believed a relay for all its past. Now that counts from when we first met it. */
    "CREATE TEMP TABLE met AS SELECT *, 9223372036854775807 AS never, coalesce("
    " (SELECT min(since) FROM watches WHERE relay = relays.no), iif(built_in,"
    " (SELECT received_at FROM events WHERE relay = relays.no ORDER BY no LIMIT 1), NULL), met_at)"
    " AS first FROM relays WHERE met_at >= 0;"
    "INSERT INTO ledger SELECT no, fact, iif(trusted_since >= 0, trusted_since, first), 0,"
    " iif(followed, never, max(first, scanned_at)), 1"
    " FROM met, (SELECT 0 AS fact UNION SELECT 1) WHERE built_in;"
    "UPDATE relays SET keeps_evidence = 0, trusted_since = max(0, trusted_since) WHERE built_in;"
    "INSERT INTO ledger SELECT no, 0, max(first, advertised_since), 2, never, advertised_tolerance"
    " FROM met WHERE advertised_tolerance AND NOT built_in;"
    "INSERT INTO ledger SELECT no, 0, vouched_since, 3, never, past_tolerance"
    " FROM met WHERE past_tolerance AND vouched_since >= 0 AND NOT built_in;"
    "INSERT INTO ledger SELECT no, 1, first, 3, never, 1"
    " FROM met WHERE keeps_evidence AND NOT built_in;"
    "REPLACE INTO ledger SELECT relay, 3, since, 0, until, last_event FROM holes ORDER BY until;"
    "INSERT INTO ledger SELECT relay, 4, since, 4, until, 0 FROM watches;"
    "DROP TABLE met; DROP TABLE watches; DROP TABLE holes;"
    "ALTER TABLE relays DROP vouched_since; ALTER TABLE relays DROP advertised_tolerance;"
    "ALTER TABLE relays DROP advertised_since; ALTER TABLE relays DROP advertised_keeps;"
    "ALTER TABLE relays DROP keeps_since; ALTER TABLE relays RENAME met_at TO nip11_read_at;"
    "ALTER TABLE relays DROP publish_notices; ALTER TABLE relays DROP publish_results;"
    "INSERT INTO counters SELECT 'last_refused_at', strftime('%s') FROM counters"
    " WHERE name = 'refused_for_space' ON CONFLICT DO NOTHING;";

static const char closings[] =
    /* See struct proof. A query of version 1 did not look for what had vanished. */
    "DELETE FROM proofs;"
    "ALTER TABLE proofs ADD crowded_at INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE proofs ADD deletions INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE proofs ADD unlisted INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE inquiries ADD deletions_since INTEGER;"
    /* See ruling.set_aside. */
    "ALTER TABLE sessions ADD set_aside TEXT NOT NULL DEFAULT '';"
    "ALTER TABLE judgements ADD at_fault INTEGER NOT NULL DEFAULT 0;"
    "UPDATE judgements SET at_fault = 1"
    " WHERE reason IN (2, 3, 4) AND json_extract(json, '$.session') NOT NULL;"
    "UPDATE judgements SET json = json_set(json, '$.at_fault', json(iif(at_fault, 'true', "
    "'false')));"
    /* See struct closing. began: the Game Session's timing. */
    "CREATE TABLE closings(session INTEGER, no INTEGER, relay INTEGER NOT NULL,"
    " began INTEGER NOT NULL, cutoff INTEGER NOT NULL, last_event INTEGER NOT NULL,"
    " proved_at INTEGER NOT NULL, coverage INTEGER NOT NULL, suspects INTEGER NOT NULL,"
    " PRIMARY KEY(session, no)) WITHOUT ROWID;"
    /* Each final verdict of version 1 closes its record, with COVERAGE_MIGRATED. */
    "INSERT INTO closings SELECT session, 1, relay, sessions.created_at,"
    " max(iif(reason <= 3, json_extract(json, '$.cutoff'), 0)),"
    " (SELECT value FROM counters WHERE name = 'last_event'), 0, 3, 0"
    " FROM judgements JOIN sessions ON sessions.no = session"
    " WHERE judgements.state <= 1 GROUP BY session;";

static const char receipts[] =
    /* See storage/receipts.h. awaited_until is 0 for an event from one of the relay's clients. */
    "CREATE TABLE plugin_runs(no INTEGER PRIMARY KEY, process INTEGER NOT NULL,"
    " count INTEGER NOT NULL, since_ms INTEGER NOT NULL, until_ms INTEGER NOT NULL,"
    " serves_clients INTEGER NOT NULL, relay INTEGER NOT NULL, past INTEGER NOT NULL,"
    " future INTEGER NOT NULL, version TEXT NOT NULL);"
    "CREATE INDEX plugin_runs_by_process ON plugin_runs(process);"
    "CREATE INDEX plugin_runs_by_relay ON plugin_runs(relay, until_ms);"
    "CREATE TABLE receipts(id BLOB PRIMARY KEY, run INTEGER NOT NULL, at_ms INTEGER NOT NULL,"
    " awaited_until INTEGER NOT NULL, origin INTEGER NOT NULL) WITHOUT ROWID;"
    "CREATE INDEX receipts_by_origin ON receipts(origin);"
    "CREATE INDEX awaited_receipts ON receipts(awaited_until) WHERE awaited_until > 0;"
    "ALTER TABLE events ADD receipted INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE proofs ADD flushed INTEGER NOT NULL DEFAULT 0;";

static const char games[] =
    "CREATE TABLE players(no INTEGER PRIMARY KEY, pubkey BLOB NOT NULL UNIQUE);"
    "CREATE TABLE categories(no INTEGER PRIMARY KEY, first_variant TEXT NOT NULL,"
    " second_variant TEXT NOT NULL, cadence INTEGER NOT NULL, rules BLOB NOT NULL,"
    " UNIQUE(first_variant, second_variant, cadence, rules));"
    /* See struct game_summary. share: the first player's, while a result stands. */
    "CREATE TABLE games(session INTEGER PRIMARY KEY, first INTEGER NOT NULL,"
    " second INTEGER NOT NULL, category INTEGER NOT NULL, started_at INTEGER NOT NULL,"
    " concluded INTEGER NOT NULL, plies INTEGER, status TEXT, ends_at INTEGER NOT NULL,"
    " share INTEGER);"
    "CREATE INDEX games_by_time ON games(started_at);"
    "CREATE INDEX games_by_category ON games(category, started_at);"
    /* With what filters ask about, so that the games which they pass over need not be read. */
    "CREATE INDEX games_by_first ON games(first, started_at, session, category, concluded);"
    "CREATE INDEX games_by_second ON games(second, started_at, session, category, concluded);"
    "CREATE INDEX games_unclaimed ON games(started_at, session, category) WHERE NOT concluded;"
    "CREATE INDEX games_by_deadline ON games(ends_at) WHERE NOT concluded AND status IS NULL;"
    "CREATE TABLE stale_games(no INTEGER PRIMARY KEY, session INTEGER NOT NULL UNIQUE);"
    "CREATE TRIGGER session_removed AFTER DELETE ON sessions BEGIN"
    " DELETE FROM games WHERE session = old.no; DELETE FROM stale_games WHERE session = old.no;"
    " END;"
    /* Each row is a page of struct score: see storage/standings.c. */
    "CREATE TABLE scores(no INTEGER PRIMARY KEY, records BLOB NOT NULL);";

/* See storage/publications.h. */
static const char publications[] =
    "ALTER TABLE judgements DROP noticed_at;"
    /* Spelled out, because unpacking would halve the rate at which they are served. */
    "CREATE TABLE publications(cursor INTEGER PRIMARY KEY, kind INTEGER NOT NULL,"
    " created_at INTEGER NOT NULL, json TEXT NOT NULL);"
    "CREATE INDEX notices ON publications(cursor) WHERE kind != 33425;"
    "CREATE TABLE waiting_results(session INTEGER PRIMARY KEY, previous_at INTEGER NOT NULL,"
    " signer BLOB NOT NULL, body BLOB NOT NULL);";

static const char cursors[] =
    /* See struct relay_cursor. */
    "CREATE TABLE cursors(relay INTEGER PRIMARY KEY, position INTEGER NOT NULL, timestampers BLOB,"
    " foundings_unread INTEGER NOT NULL DEFAULT 0, game_sessions_unread INTEGER NOT NULL DEFAULT 0,"
    " plies_unread INTEGER NOT NULL DEFAULT 0, attestations_unread INTEGER NOT NULL DEFAULT 0,"
    " conclusions_unread INTEGER NOT NULL DEFAULT 0, backfilling INTEGER NOT NULL DEFAULT 0,"
    " floor INTEGER NOT NULL DEFAULT 0, kind_group INTEGER NOT NULL DEFAULT 0,"
    " until INTEGER NOT NULL DEFAULT 0, showed_conclusion INTEGER NOT NULL DEFAULT 0);"
    /* Of version 1's nine numbers, the first is the position, the fourth says that a backfill was
     * under way, and the seventh is its floor. That backfill starts again. */
    "WITH texts AS (SELECT no, '[' || replace(trim(position), ' ', ',') || ']' AS numbers"
    " FROM relays), places AS (SELECT no, json_extract(numbers,"
    " iif(json_extract(numbers, '$[3]'), '$[6]', '$[0]')) AS place FROM texts"
    " WHERE json_valid(numbers))"
    " INSERT INTO cursors(relay, position) SELECT no, place FROM places"
    " WHERE typeof(place) = 'integer' AND place > 0;"
    "ALTER TABLE relays DROP position;";

static const char noticed[] =
    "CREATE INDEX noticed_by_time ON judgements(created_at) WHERE notices;"
    "CREATE INDEX noticed_by_signer ON judgements(signer, created_at) WHERE notices;";

static const char postings_due[] =
    /* Postings that are yet to be added or removed; keys is an array of int32_t. */
    "CREATE TABLE postings_due(removes INTEGER, event INTEGER, part INTEGER, kind INTEGER,"
    " created_at INTEGER, keys BLOB, PRIMARY KEY(removes, event, part)) WITHOUT ROWID;";

/* Entry N takes a database from version N to N + 1. A released entry never changes. */
static const char *const *const migrations[] = {
    (const char *const[]){events, relays, judgements, service, NULL},
    (const char *const[]){
        ledger,
        closings,
        receipts,
        lookups,
        cursors,
        listings,
        noticed,
        operation,
        games,
        publications,
        NULL,
    },
    (const char *const[]){postings_due, NULL},
};

static int64_t check_version(struct store *store)
{
    int64_t version = sql_number(store, "PRAGMA user_version", NULL);
    bool empty = sql_number(store, "SELECT count(*) FROM sqlite_schema", NULL) == 0;
    if (!empty && sql_number(store, "PRAGMA application_id", NULL) != APPLICATION_ID)
        store_fail(store, "it is not a sankid database");
    if (version < 0 || version > (int64_t)COUNT_OF(migrations))
        store_fail(store, "a newer release of sankid wrote it");
    return version;
}

/* A larger file would delay the start; damage in it is found when the page is read. */
static void check_pages(struct store *store)
{
    if (sql_number(store, "PRAGMA page_count", NULL) > CHECKED_PAGES_MAX)
        return;
    /* Not pragma_quick_check(1), whose argument later releases of SQLite take for a table. */
    sqlite3_stmt *rows = sql_query(store, "PRAGMA quick_check(1)", NULL);
    while (sql_row(store, rows))
        if (!text_is(sql_bytes(rows, 0), "ok"))
            store_fail(store, "it is damaged");
}

bool schema_prepare(struct store *store)
{
    store_begin_reading(store);
    int64_t version = check_version(store);
    if (store->access == STORE_READ && version != COUNT_OF(migrations))
        store_fail(store, "it needs a migration, which starting sankid performs");
    if (store->access == STORE_WRITE)
        check_pages(store);
    if (!store_commit(store))
        return false;
    if (store->access == STORE_WRITE)
        sql_script(store, "PRAGMA journal_mode = WAL");
    if (store->failed)
        return false;
    if (version == COUNT_OF(migrations))
        return true;

    bool lacks_lists = version == 1;
    struct buffer stamp = {0};
    buffer_printf(&stamp, "PRAGMA application_id = %d; PRAGMA user_version = %zu", APPLICATION_ID,
                  COUNT_OF(migrations));
    store_begin(store);
    for (; version < (int64_t)COUNT_OF(migrations); version++)
        for (const char *const *script = migrations[version]; *script; script++)
            sql_script(store, *script);
    if (lacks_lists) {
        games_list_all(store);
        publications_log_all(store);
    }
    sql_script(store, buffer_string(&stamp));
    if (stamp.failed)
        store_fail(store, "out of memory");
    buffer_finish(&stamp);
    return store_commit(store);
}
