/*
 * Plays seeded worlds of honest players and cheats against the real followers, ingest and database,
 * on a virtual clock. docs/testing.md describes it.
 *
 *     simulation GAMES SEED [--without MECHANISM] [--show COUNT]
 *
 * It fails if the oracle finds anything; without a mechanism, unless the oracle finds more than it
 * does with it. It tells the first COUNT games of each kind of failure.
 */
#include "base/log.h"
#include "tests/simulation/faults.h"
#include "tests/simulation/node.h"
#include "tests/simulation/oracle.h"
#include "tests/simulation/players.h"
#include "tests/simulation/plugin.h"
#include "tests/simulation/relay.h"
#include "tests/simulation/sabotage.h"

#include <inttypes.h>

enum {
    LEAD_MS = 140000,
    ROUND_MS = 20000,
    /* After the last event and the last fault, all that is owed must be published within this. */
    PATIENCE_MS = 600000
};

struct world world;

static struct tally {
    uint64_t games, failures[FAILURES], exceptions[EXCEPTIONS];
    struct shares shares;
} tally;
static uint64_t shown_max = 1;
static bool is_owed;
static unsigned counted; /* the kinds of failure and exception that this game has added to */

static void note_debt(const struct finding *finding)
{
    is_owed |= finding->failure >= WIN_UNJUDGED && !finding->exception;
}

static void count(const struct finding *finding)
{
    unsigned bit = 1U << (finding->exception ? FAILURES + finding->exception : finding->failure);
    if (counted & bit)
        return;
    counted |= bit;
    if (finding->exception)
        tally.exceptions[finding->exception]++;
    else if (tally.failures[finding->failure]++ < shown_max)
        timeline_print(finding);
}

static void wait_for_verdicts(void)
{
    int64_t deadline_ms = now_ms() + PATIENCE_MS;
    schedule_run_until(now_ms() + (world.attested ? GRACE * 1000 : 0) + ROUND_MS);
    for (const struct game *game = games; game < games + GAMES && now_ms() < deadline_ms;) {
        is_owed = false;
        oracle_examine(game, &(struct shares){0}, note_debt);
        if (is_owed)
            schedule_run_until(now_ms() + ROUND_MS);
        else
            game++;
    }
}

/* None of this may change what is final. */
static void stir(void)
{
    for (struct game *game = games; game < games + GAMES; game++)
        if (game->players[0].session && chance(20))
            relay_send(&(struct post){.game = game,
                                      .author = STRANGER,
                                      .kind = CONCLUSION,
                                      .stamp = relay_clock(),
                                      .about = game->players[0].session,
                                      .claim = {SANKI_AGREEMENT, {50, 50}}});
    for (struct node *node = nodes; node < nodes + world.nodes; node++)
        if (chance(30))
            node_recheck(node);
    schedule_run_until(now_ms() + ROUND_MS);
}

static void choose_world(uint64_t seed, const struct setting *setting)
{
    do {
        world = (struct world){.seed = seed, .deployment = (enum deployment)between(0, DELETING)};
        if (world.deployment == KEEPING && chance(25))
            world.deployment = DELETING;
        if (chance(15))
            world.deployment = GUARDED;
        world.nodes = world.deployment != GUARDED && chance(40) ? 2 : 1;
        world.attested =
            world.deployment != GUARDED && chance(world.deployment == BUILT_IN ? 10 : 20);
        world.vouched = (world.deployment == KEEPING || world.deployment == DELETING) &&
                        !world.attested && chance(15);
        world.elsewhere = chance(35);
        world.pruning = chance(20);
    } while (setting &&
             (world.deployment != setting->deployment || world.attested != setting->attested));
}

static void play_world(uint64_t seed, const struct setting *setting)
{
    schedule_reset(seed, OPENING_MS - LEAD_MS);
    choose_world(seed, setting);
    relay_reset();
    plugin_begin();
    nodes_begin();
    games_begin();
    faults_begin(setting ? setting->faults : 0);

    schedule_run_until(later_of(faults_end_ms(), OPENING_MS + GAMES_BEGIN_WITHIN_MS));
    while (!games_are_over())
        schedule_run_until(now_ms() + 1000);
    wait_for_verdicts();
    stir();
    for (const struct game *game = games; game < games + GAMES; game++, tally.games++) {
        counted = 0;
        oracle_examine(game, &tally.shares, count);
    }
    nodes_finish();
    plugin_finish();
    posts_destroy();
}

static uint64_t failures(void)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < FAILURES; i++)
        sum += tally.failures[i];
    return sum;
}

static void print_share(const char *name, const struct share shares[2])
{
    printf("%-24s", name);
    for (const struct share *share = shares; share < shares + 2; share++)
        printf("%7.2f%% of %-8" PRIu64,
               100.0 * (double)share->judged / (double)(share->all + !share->all), share->all);
    puts("");
}

static void print_tally(void)
{
    printf("%-26" PRIu64 "%-20s%s\n", tally.games, "without a fault", "with one");
    print_share("honest wins published", tally.shares.wins);
    print_share("endings published", tally.shares.games);
    print_share("plain lies noticed", tally.shares.lies);
    for (enum exception i = NO_EXCEPTION + 1; i < EXCEPTIONS; i++)
        if (tally.exceptions[i])
            printf("excepted: %6" PRIu64 " %s\n", tally.exceptions[i], exception_name(i));
    for (enum failure i = 0; i < FAILURES; i++)
        if (tally.failures[i])
            printf("FAILED:   %6" PRIu64 " %s\n", tally.failures[i], failure_name(i));
}

/* Looks for a world that passes with the mechanism, and fails without it. */
static bool is_missed(const struct setting *setting, uint64_t wanted, uint64_t seed)
{
    for (uint64_t played = 0; played < wanted; played += GAMES, seed++) {
        tally = (struct tally){0};
        sabotage_switch(true);
        play_world(seed, setting);
        if (!failures())
            continue;
        tally = (struct tally){0};
        sabotage_switch(false);
        play_world(seed, setting);
        if (!failures()) {
            printf("missed after %" PRIu64 " games\n", played + GAMES);
            return true;
        }
    }
    puts("nothing went wrong without it");
    return false;
}

int main(int argc, char **argv)
{
    const struct setting *setting = NULL;
    bool understood = argc >= 3 && argc % 2 == 1;
    for (int i = 3; i < argc && understood; i += 2) {
        if (strcmp(argv[i], "--show") == 0)
            shown_max = strtoull(argv[i + 1], NULL, 10);
        else
            understood =
                strcmp(argv[i], "--without") == 0 && (setting = sabotage_choose(argv[i + 1]));
    }
    if (!understood) {
        fputs("usage: simulation GAMES SEED [--without MECHANISM] [--show COUNT]\n", stderr);
        return 2;
    }
    uint64_t wanted = strtoull(argv[1], NULL, 10);
    uint64_t seed = strtoull(argv[2], NULL, 10);
    log_set_level(getenv("SIMULATION_LOG") ? LOG_DEBUG : LOG_CRIT);
    if (setting)
        return !is_missed(setting, wanted, seed);
    while (tally.games < wanted)
        play_world(seed++, NULL);
    print_tally();
    return failures() > 0;
}
