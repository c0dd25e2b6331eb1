/*
 * No table of totals could serve every range of dates, and SQLite takes ten times too long to sum
 * the games, or just to read a row for each. So the scores are appended to rows that fill a page.
 */
#include "base/dice.h"
#include "storage/game_list.h"
#include "storage/game_sql.h"

#include <endian.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    SCORES_IN_ROW = 168
};

/* As stored, little-endian. */
struct score {
    int64_t started_at;
    uint32_t players[2];
    uint32_t category;
    uint8_t share;
    int8_t count; /* 1 for a result, -1 for its withdrawal */
    uint8_t unused[2];
};

struct standing {
    uint32_t player;
    int32_t wins, draws, losses;
    int64_t shares; /* hundredths of a point */
};

bool standings_add_score(struct store *store, int64_t session, int count)
{
    sqlite3_stmt *row = sql_query(store,
                                  "SELECT started_at, first, second, category, share FROM games"
                                  " WHERE session = ? AND share NOT NULL",
                                  ARGS(INT(session)));
    if (!sql_row(store, row))
        return false;
    struct score score = {(int64_t)htole64((uint64_t)sqlite3_column_int64(row, 0)),
                          {htole32((uint32_t)sqlite3_column_int(row, 1)),
                           htole32((uint32_t)sqlite3_column_int(row, 2))},
                          htole32((uint32_t)sqlite3_column_int(row, 3)),
                          (uint8_t)sqlite3_column_int(row, 4),
                          .count = (int8_t)count};
    sqlite3_reset(row);
    return sql_run(store,
                   "UPDATE scores SET records = CAST(records || ? AS BLOB)"
                   " WHERE no = (SELECT max(no) FROM scores) AND length(records) < ?",
                   ARGS(BLOB(&score, sizeof score), INT(SCORES_IN_ROW * sizeof score))) ||
           sql_run(store, "INSERT OR FAIL INTO scores VALUES(NULL, ?)",
                   ARGS(BLOB(&score, sizeof score)));
}

static struct score score_at(const char *bytes)
{
    struct score score;
    memcpy(&score, bytes, sizeof score);
    score.started_at = (int64_t)le64toh((uint64_t)score.started_at);
    score.players[0] = le32toh(score.players[0]);
    score.players[1] = le32toh(score.players[1]);
    score.category = le32toh(score.category);
    return score;
}

static void add_share(struct standing *standing, int share, int count)
{
    standing->wins += share > 50 ? count : 0;
    standing->draws += share == 50 ? count : 0;
    standing->losses += share < 50 ? count : 0;
    standing->shares += (int64_t)share * count;
}

/* `standings` has a place for each player's number. */
static void add_scores(struct store *store, const struct game_filter *filter,
                       struct standing *standings, size_t players)
{
    size_t categories = 1 + (size_t)sql_number(store, "SELECT max(no) FROM categories", NULL);
    bool *allowed = calloc(categories, sizeof *allowed);
    if (!allowed) {
        store_fail(store, "out of memory");
        return;
    }
    sqlite3_stmt *rows = sql_query(store, CATEGORIES, ARGS(CATEGORY_ARGS(filter)));
    while (sql_row(store, rows))
        allowed[(size_t)sqlite3_column_int64(rows, 0) % categories] = true;

    rows = sql_query(store, "SELECT records FROM scores", NULL);
    while (sql_row(store, rows)) {
        struct text records = sql_bytes(rows, 0);
        for (size_t at = 0; at + sizeof(struct score) <= records.size; at += sizeof(struct score)) {
            struct score score = score_at(records.bytes + at);
            if (score.category < categories && allowed[score.category] &&
                score.started_at >= filter->since && score.started_at <= filter->until &&
                score.players[0] < players && score.players[1] < players) {
                add_share(&standings[score.players[0]], score.share, score.count);
                add_share(&standings[score.players[1]], 100 - score.share, score.count);
            }
        }
    }
    free(allowed);
}

static int64_t games_of(const struct standing *standing)
{
    return (int64_t)standing->wins + standing->draws + standing->losses;
}

/* By points, then fewer games, then more wins; then whoever was here first. */
static int best_first(const void *one, const void *other)
{
    const struct standing *a = one;
    const struct standing *b = other;
    if (a->shares != b->shares)
        return a->shares > b->shares ? -1 : 1;
    if (games_of(a) != games_of(b))
        return games_of(a) < games_of(b) ? -1 : 1;
    if (a->wins != b->wins)
        return a->wins > b->wins ? -1 : 1;
    return (a->player > b->player) - (a->player < b->player);
}

static void swap(struct standing *a, struct standing *b)
{
    struct standing kept = *a;
    *a = *b;
    *b = kept;
}

/* Moves the best `wanted` to the front, in no order. Sorting all would take several times as long.
 */
static void select_best(struct standing *standings, size_t count, size_t wanted)
{
    struct dice dice;
    sqlite3_randomness(sizeof dice, &dice);
    for (size_t first = 0, end = count; first < wanted && wanted < end;) {
        size_t better = first;
        swap(&standings[first + dice_below(&dice, end - first)], &standings[end - 1]);
        for (size_t i = first; i < end - 1; i++)
            if (best_first(&standings[i], &standings[end - 1]) < 0)
                swap(&standings[i], &standings[better++]);
        swap(&standings[better], &standings[end - 1]);
        if (better < wanted)
            first = better + 1;
        else
            end = better;
    }
}

static void write_standing(struct store *store, const struct standing *standing, size_t rank,
                           struct buffer *out)
{
    buffer_printf(out, "{\"rank\":%zu,", rank);
    games_write_player(store, standing->player, out);
    buffer_printf(out,
                  ",\"games\":%" PRId64 ",\"wins\":%d,\"draws\":%d,\"losses\":%d,\"points\":%.15g}",
                  games_of(standing), standing->wins, standing->draws, standing->losses,
                  (double)standing->shares / 100);
}

static void write_one(struct store *store, const struct standing *standings, size_t count,
                      int64_t player, struct buffer *out)
{
    for (const struct standing *own = standings; own < standings + count; own++) {
        if (own->player != player)
            continue;
        size_t ahead = 0;
        for (size_t i = 0; i < count; i++)
            ahead += best_first(&standings[i], own) < 0;
        write_standing(store, own, ahead + 1, out);
    }
}

/* Returns how many ranks have now been given. */
static size_t write_page(struct store *store, struct standing *standings, size_t count,
                         const struct game_filter *filter, struct buffer *out)
{
    size_t from = (size_t)filter->after[0];
    if (from >= count)
        return count;
    size_t end = count - from > (size_t)filter->limit ? from + (size_t)filter->limit : count;
    select_best(standings, count, end);
    select_best(standings, end, from);
    qsort(standings + from, end - from, sizeof *standings, best_first);
    for (size_t i = from; i < end; i++) {
        if (i > from)
            buffer_add_char(out, ',');
        write_standing(store, &standings[i], i + 1, out);
    }
    return end;
}

bool store_list_standings(struct store *store, struct game_filter *filter, struct buffer *out)
{
    size_t players = 1 + (size_t)sql_number(store, "SELECT max(no) FROM players", NULL);
    struct standing *standings = calloc(players, sizeof *standings);
    if (!standings)
        return store_fail(store, "out of memory");
    if (filter->state == GAME_ANY_STATE || filter->state == GAME_CONCLUDED)
        add_scores(store, filter, standings, players);
    size_t count = 0;
    for (size_t player = 0; player < players; player++) {
        standings[player].player = (uint32_t)player;
        if (games_of(&standings[player]) > 0)
            standings[count++] = standings[player];
    }

    size_t given = count;
    buffer_add_string(out, "\"standings\":[");
    if (filter->by_player)
        write_one(store, standings, count, games_find_player(store, &filter->player), out);
    else
        given = write_page(store, standings, count, filter, out);
    buffer_printf(out, "],\"players\":%zu", count);
    free(standings);
    filter->after[0] = (int64_t)given;
    return given < count;
}
