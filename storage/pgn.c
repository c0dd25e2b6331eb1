#include "storage/pgn.h"

#include "base/clock.h"
#include "storage/archive.h"
#include "storage/game_sql.h"
#include "storage/profiles.h"
#include "storage/sql.h"
#include "storage/subjects.h"
#include "validator/pgn.h"

enum {
    /* Other readers wait while games are replayed. */
    SLICE_MS = 3,
    GAMES_AT_ONCE = 256
};

static void add_name(void *store, const struct id *pubkey, struct buffer *out)
{
    buffer_add_string(out, store_profile_name(store, pubkey).text);
}

/* The result is the published one, so that whatever withholds or withdraws it holds here too. */
static struct pgn_facts facts_of(struct store *store, const struct id *session)
{
    struct subject subject = store_subject(store, session);
    struct pgn_facts facts = {*session, .pruned = subject.sealed, .name = add_name,
                              .context = store};
    sqlite3_stmt *row =
        sql_query(store,
                  "SELECT json ->> '$.expected.status', json ->> '$.expected.result.first',"
                  " json ->> '$.expected.result.second', json ->> '$.signer', json ->> '$.cutoff'"
                  " FROM sessions s JOIN judgements j ON j.no = result_conclusion WHERE s.no = ?",
                  ARGS(INT(subject.no)));
    while (sql_row(store, row)) {
        claim_name(&facts.result, sql_bytes(row, 0));
        facts.result.first = sqlite3_column_int(row, 1);
        facts.result.second = sqlite3_column_int(row, 2);
        id_parse(&facts.signer, sql_bytes(row, 3));
        facts.cutoff = (uint64_t)sqlite3_column_int64(row, 4);
    }
    return facts;
}

static void write_game(struct store *store, struct library *library, const struct pgn_facts *facts,
                       struct buffer *out)
{
    struct store_archive archive;
    store_archive_init(&archive, store);
    if (!pgn_write(out, &archive.archive, library, facts))
        store_fail(store, "out of memory");
    store_archive_finish(&archive);
}

void store_write_pgn(struct store *store, struct library *library, const struct id *session,
                     struct buffer *out)
{
    struct pgn_facts facts = facts_of(store, session);
    write_game(store, library, &facts, out);
}

bool store_write_pgns(struct store *store, struct library *library, struct game_filter *filter,
                      struct buffer *out)
{
    bool needs_result = filter->state == GAME_ANY_STATE;
    int64_t end_ms = clock_now().monotonic_ms + SLICE_MS;
    int seen = 0;
    sqlite3_stmt *rows = games_query(store, filter, GAMES_AT_ONCE);
    do {
        struct id session = {0};
        int64_t no = games_next(store, rows, filter);
        if (!no)
            return false;
        store_subject_id(store, no, &session);
        struct pgn_facts facts = facts_of(store, &session);
        if (facts.result.status[0] || !needs_result) {
            write_game(store, library, &facts, out);
            filter->limit--;
        }
    } while (++seen < GAMES_AT_ONCE && filter->limit > 0 && clock_now().monotonic_ms < end_ms);
    sqlite3_reset(rows);
    return filter->limit > 0;
}
