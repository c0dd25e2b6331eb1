/*
 * No table of totals could serve every range of dates, and SQLite takes ten times too long to sum
 * the games. So a connection keeps a copy of the scores, which are only ever appended to.
 */
#include "storage/game_list.h"
#include "storage/game_sql.h"

#include <inttypes.h>
#include <stdlib.h>

struct score {
    int64_t started_at;
    uint32_t players[2];
    uint32_t category;
    uint8_t share;
    int8_t count;
};

struct standing {
    uint32_t player;
    int32_t wins, draws, losses;
    int64_t shares; /* hundredths of a point */
};

static void copy_new_scores(struct store *store)
{
    sqlite3_stmt *rows = sql_query(
        store, "SELECT started_at, first, second, category, share, count FROM scores WHERE no > ?",
        ARGS(INT(store->scores.size / sizeof(struct score))));
    while (sql_row(store, rows)) {
        struct score score = {
            sqlite3_column_int64(rows, 0),
            {(uint32_t)sqlite3_column_int(rows, 1), (uint32_t)sqlite3_column_int(rows, 2)},
            (uint32_t)sqlite3_column_int(rows, 3),
            (uint8_t)sqlite3_column_int(rows, 4),
            (int8_t)sqlite3_column_int(rows, 5)};
        buffer_add(&store->scores, &score, sizeof score);
    }
    if (store->scores.failed) {
        buffer_finish(&store->scores);
        store_fail(store, "out of memory");
    }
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

    const struct score *scores = (const struct score *)store->scores.bytes;
    for (size_t i = 0; i < store->scores.size / sizeof *scores; i++) {
        const struct score *score = &scores[i];
        if (score->category < categories && allowed[score->category] &&
            score->started_at >= filter->since && score->started_at <= filter->until &&
            score->players[0] < players && score->players[1] < players) {
            add_share(&standings[score->players[0]], score->share, score->count);
            add_share(&standings[score->players[1]], 100 - score->share, score->count);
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

/* Puts the best `wanted` in order at the front, and spoils the rest. Most are never sorted. */
static void sort_best(struct standing *standings, size_t count, size_t wanted)
{
    size_t kept = 0;
    bool have_enough = false;
    for (size_t i = 0; i < count; i++) {
        if (have_enough && best_first(&standings[i], &standings[wanted - 1]) > 0)
            continue;
        standings[kept++] = standings[i];
        if (kept == 2 * wanted) {
            qsort(standings, kept, sizeof *standings, best_first);
            kept = wanted;
            have_enough = true;
        }
    }
    qsort(standings, kept, sizeof *standings, best_first);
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
    sort_best(standings, count, end);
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
    copy_new_scores(store);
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
