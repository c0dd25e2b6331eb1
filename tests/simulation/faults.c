#include "tests/simulation/faults.h"

#include "tests/simulation/connection.h"
#include "tests/simulation/node.h"
#include "tests/simulation/players.h"
#include "tests/simulation/relay.h"

#define NEVER_MS (OPENING_MS * 2)

enum {
    FAULTS_MAX = 12,
    FAULTS_BEGIN_WITHIN_MS = GAMES_BEGIN_WITHIN_MS + 50000
};

enum scope {
    ANY_NODE,
    FOLLOWING_NODE,
    FOREIGN_RELAY,
    RELAY_WITH_WINDOW,
    WITH_PLUGIN,
    ATTESTING
};

static const struct {
    const char *name;
    enum scope scope;
    int weight;
} types[FAULT_TYPES] = {
    [KILLED] = {"killed", ANY_NODE, 10},
    [STOPPED] = {"stopped", ANY_NODE, 8},
    [FROZEN] = {"frozen", ANY_NODE, 8},
    [SLOW_DISK] = {"slow disk", ANY_NODE, 3},
    [FAILING_DISK] = {"failing disk", ANY_NODE, 3},
    [CLOCK_STEPPED] = {"clock stepped", ANY_NODE, 4},
    [OLD_DATABASE] = {"database rolled back", ANY_NODE, 3},
    [OLD_MACHINE] = {"machine rolled back", ANY_NODE, 1},
    [MISNAMED] = {"mistyped public_url", ANY_NODE, 2},
    [RECHECKED] = {"recheck", ANY_NODE, 4},
    [RELOADED] = {"reload", ANY_NODE, 2},
    [TRUST_MOVED] = {"trusted_since moved forward", FOLLOWING_NODE, 2},
    [UNFOLLOWED] = {"relay taken out of the settings", FOLLOWING_NODE, 2},
    [CUT_OFF] = {"network down", FOLLOWING_NODE, 8},
    [UNPUSHED] = {"nothing is pushed", FOLLOWING_NODE, 3},
    [NIP11_BLIP] = {"NIP-11 missing", FOLLOWING_NODE, 4},
    [NOT_YET_STARTED] = {"not yet started", FOLLOWING_NODE, 3},
    [NO_WINDOW_YET] = {"no window yet", RELAY_WITH_WINDOW, 3},
    [WINDOW_OPEN] = {"window not enforced", RELAY_WITH_WINDOW, 6},
    [RELAY_STALLS] = {"relay stalls", FOREIGN_RELAY, 4},
    [RELAY_KILLED] = {"strfry is killed", WITH_PLUGIN, 12},
    [PLUGIN_DROPPED] = {"strfry runs without the plugin", WITH_PLUGIN, 10},
    [TIMESTAMPER_DOWN] = {"timestamper down", ATTESTING, 8},
    [ATTESTATIONS_HELD] = {"attestations held back", ATTESTING, 10},
    [ERRATIC] = {"erratic connections", FOREIGN_RELAY, 5},
    [FAILED_READS] = {"failed reads end in EOSE", FOREIGN_RELAY, 4},
    [HIDES_PLIES] = {"Plies are hidden", FOREIGN_RELAY, 2},
    [IGNORES_BROAD_FILTERS] = {"filters of kinds alone are ignored", FOREIGN_RELAY, 2},
    [SLOW_AUTH] = {"empty answers until AUTH is through", FOREIGN_RELAY, 3},
    [EXCLUSIVE_UNTIL] = {"until is exclusive", FOREIGN_RELAY, 2},
    [SHORT_PAGES] = {"short pages, with NIP-67's hint", FOREIGN_RELAY, 2},
    [THREE_KINDS] = {"three kinds a filter", FOREIGN_RELAY, 2},
    [FEW_VALUES] = {"few values a filter", FOREIGN_RELAY, 2},
    [FILTER_RATE] = {"20 filters a minute", FOREIGN_RELAY, 2},
    [MESSAGE_RATE] = {"240 messages a minute, and 10 subscriptions", FOREIGN_RELAY, 2},
    [SMALL_PAGES] = {"small pages", FOREIGN_RELAY, 4},
};

static struct fault faults[FAULTS_MAX];
static size_t count;

size_t faults_list(const struct fault **list)
{
    *list = faults;
    return count;
}

const char *fault_name(enum fault_type type)
{
    return types[type].name;
}

int64_t faults_end_ms(void)
{
    int64_t end_ms = 0;
    for (const struct fault *fault = faults; fault < faults + count; fault++)
        end_ms = later_of(end_ms, fault->until_ms < NEVER_MS ? fault->until_ms : fault->from_ms);
    return end_ms;
}

const struct fault *fault_now(enum fault_type type, int node)
{
    for (const struct fault *fault = faults; fault < faults + count; fault++)
        if (fault->type == type && fault->node == node && fault->from_ms <= now_ms() &&
            now_ms() < fault->until_ms)
            return fault;
    return NULL;
}

int64_t faults_within(uint64_t mask, int node, int64_t from_ms, int64_t until_ms, int64_t extra_ms)
{
    int64_t total_ms = 0;
    for (const struct fault *fault = faults; fault < faults + count; fault++)
        if (mask & FAULT(fault->type) && (fault->node == node || fault->node == RELAY) &&
            fault->from_ms <= until_ms && fault->until_ms + extra_ms >= from_ms)
            total_ms += fault->until_ms - fault->from_ms + extra_ms;
    return total_ms;
}

static void put_back(void *subject)
{
    const struct fault *fault = subject;
    struct node *node = &nodes[fault->node];
    node_stop(node, chance(50), fault->until_ms);
    node_restore(node, fault->type == OLD_MACHINE);
    if (node->is_relay)
        relay_loses_since(fault->from_ms);
}

static void restart(void *node)
{
    node_stop(node, true, now_ms() + between(200, 1000));
}

static void reload(void *node)
{
    node_reload(node);
}

static void recheck(void *node)
{
    node_recheck(node);
}

static void cut_off(void *node)
{
    connections_break(node, true);
}

static void strike_node(struct node *node, struct fault *fault)
{
    switch (fault->type) {
    case KILLED:
    case STOPPED:
        node_stop(node, fault->type == STOPPED, fault->until_ms);
        break;
    case FROZEN:
        node->frozen_until = later_of(node->frozen_until, fault->until_ms);
        if (chance(50))
            run_at(between(fault->from_ms, fault->until_ms), cut_off, node);
        /* fall through */
    case SLOW_DISK:
        node->writes_held_until = later_of(node->writes_held_until, fault->until_ms);
        break;
    case OLD_DATABASE:
    case OLD_MACHINE:
        node_back_up(node);
        run_at(earlier_of(fault->from_ms + between(1, chance(70) ? 12000 : 100000),
                          fault->until_ms - 200),
               put_back, fault);
        break;
    case MISNAMED:
        restart(node);
        run_at(fault->until_ms, restart, node);
        run_at(fault->until_ms + 5000, recheck, node);
        break;
    case RECHECKED:
        node_recheck(node);
        break;
    case TRUST_MOVED:
        node->trusted_since = now_ms() / 1000;
        node_reload(node);
        break;
    case RELOADED:
    case UNFOLLOWED:
    case NIP11_BLIP:
        node_reload(node);
        run_at(between(fault->from_ms, fault->until_ms), recheck, node);
        run_at(fault->until_ms, reload, node);
        break;
    case CUT_OFF:
        connections_break(node, chance(70));
        break;
    default:
        break;
    }
}

static void strike(void *subject)
{
    struct fault *fault = subject;
    if (fault->node != RELAY)
        strike_node(&nodes[fault->node], fault);
    if (fault->type == RELAY_KILLED)
        connections_break(&nodes[0], true);
    if (fault->type < SLOW_AUTH)
        cheats_seize_moment(fault->until_ms);
}

static bool can_happen(enum fault_type type)
{
    bool is_foreign = world.deployment != BUILT_IN;
    for (size_t i = 0; i < count; i++)
        if ((type == OLD_DATABASE || type == OLD_MACHINE) &&
            (faults[i].type == OLD_DATABASE || faults[i].type == OLD_MACHINE))
            return false; /* a node has room for one backup */
    /* These would be strfry's too, on the same machine. */
    if (world.deployment == GUARDED && (type == CLOCK_STEPPED || type == OLD_MACHINE))
        return false;
    switch (types[type].scope) {
    case WITH_PLUGIN:
        return world.deployment == GUARDED;
    case FOLLOWING_NODE:
        return is_foreign || world.nodes > 1;
    case FOREIGN_RELAY:
        return is_foreign;
    case RELAY_WITH_WINDOW:
        return is_foreign && !world.attested;
    case ATTESTING:
        return world.attested;
    default:
        return true;
    }
}

static int64_t duration_ms(void)
{
    return chance(45)   ? between(300, 2500)
           : chance(70) ? between(3000, 18000)
                        : between(20000, 100000);
}

static void add(enum fault_type type)
{
    struct fault *fault = &faults[count++];
    int first = types[type].scope == FOLLOWING_NODE && world.deployment == BUILT_IN;
    *fault = (struct fault){.type = type, .node = RELAY};
    fault->from_ms = OPENING_MS + between(0, FAULTS_BEGIN_WITHIN_MS);
    fault->until_ms = fault->from_ms + duration_ms();
    if (types[type].scope <= FOLLOWING_NODE)
        fault->node = (int)between(first, world.nodes - 1);

    if (type >= SLOW_AUTH) {
        *fault = (struct fault){type, RELAY, 0, NEVER_MS, between(30, 100)};
    } else if (type >= ERRATIC || type == WINDOW_OPEN || type == ATTESTATIONS_HELD ||
               type == TIMESTAMPER_DOWN) {
        fault->until_ms += between(10000, 90000);
        fault->from_ms -= chance(30) && type >= ERRATIC ? FAULTS_BEGIN_WITHIN_MS : 0;
    } else if (type == OLD_MACHINE && chance(50)) {
        fault->until_ms += 60000;
    } else if (type == NOT_YET_STARTED || type == NO_WINDOW_YET) {
        fault->from_ms = 0;
    } else if (type == RECHECKED || type == TRUST_MOVED) {
        fault->until_ms = fault->from_ms;
    } else if (type == CLOCK_STEPPED) {
        /* The built-in relay follows a step after two minutes, so some come before the games. */
        fault->amount =
            chance(60) ? between(3000, chance(50) ? 20000 : 600000) : -between(3000, 40000);
        if (chance(60)) {
            fault->from_ms -= 110000;
            fault->until_ms = fault->from_ms + between(200000, 260000);
        }
    }
    run_at(fault->from_ms, strike, fault);
    if (type == NO_WINDOW_YET)
        for (int node = 0; node < world.nodes; node++)
            faults[count++] = (struct fault){NOT_YET_STARTED, node, 0, fault->until_ms, 0};
}

static void add_any_of(uint64_t mask)
{
    enum fault_type chosen = FAULT_TYPES;
    int64_t total = 0;
    for (enum fault_type type = 0; type < FAULT_TYPES; type++)
        if (mask & FAULT(type) && can_happen(type) &&
            between(1, total += types[type].weight) <= types[type].weight)
            chosen = type;
    if (chosen != FAULT_TYPES && count + 1 + NODES_MAX <= FAULTS_MAX)
        add(chosen);
}

void faults_begin(uint64_t wanted)
{
    count = 0;
    for (int i = 0; wanted && i < 4; i++)
        add_any_of(wanted);
    if (wanted || chance(25))
        return;
    for (int64_t i = between(1, chance(70) ? 2 : 5); i > 0; i--)
        add_any_of(ANY_FAULT);
    for (int64_t i = chance(15) ? between(2, 4) : 0; i > 0; i--)
        add_any_of(~(FAULT(ERRATIC) - 1));
}
