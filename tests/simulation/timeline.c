/* Tells one game for whoever has to find out what went wrong in it. */
#include "storage/judgements.h"
#include "tests/simulation/faults.h"
#include "tests/simulation/node.h"
#include "tests/simulation/oracle.h"

static const char *const authors[] = {"White", "Black", "a stranger", "the matchmaker",
                                      "the timestamper"};

static double seconds(int64_t ms)
{
    return (double)(ms - OPENING_MS) / 1000;
}

static long long stamp(int64_t second)
{
    return second - OPENING_MS / 1000;
}

static struct id_hex name_of(const struct post *post)
{
    struct id_hex name = post ? id_hex(&post->event.id) : (struct id_hex){"nothing"};
    name.text[post ? 4 : 7] = '\0';
    return name;
}

static void print_verdict(struct sanki_verdict verdict)
{
    printf("%s %d-%d", sanki_status_name(verdict.status), verdict.result[0], verdict.result[1]);
}

static void print_setting(const struct game *game)
{
    static const char *const relays[] = {"node 0 is the relay", "the relay keeps evidence",
                                         "the relay deletes", "strfry with the plugin"};
    const struct fault *faults;
    printf("  %s%s%s%s; %d+%d s\n", relays[world.deployment], world.attested ? ", attested" : "",
           world.vouched ? ", past_tolerance" : "", world.pruning ? ", evidence is pruned" : "",
           (int)game->period.duration, (int)game->period.increment);
    for (size_t i = 0, count = faults_list(&faults); i < count; i++) {
        const struct fault *fault = &faults[i];
        printf(fault->node == RELAY ? "  fault: " : "  fault of node %d: ", fault->node);
        printf(fault->amount ? "%s (%lld)" : "%s", fault_name(fault->type),
               (long long)fault->amount);
        if (fault->type < SLOW_AUTH)
            printf(", %.1f to %.1f", seconds(later_of(fault->from_ms, OPENING_MS - 999000)),
                   seconds(fault->until_ms));
        puts("");
    }
    for (const struct player *player = game->players; player < game->players + 2; player++)
        printf("  %s %s%s%s; at %.1f he takes %s as the end\n", authors[player->seat],
               player->tricks ? "cheats" : "is honest",
               player->rereads ? ", drops what is deleted" : "", player->left ? ", leaves" : "",
               seconds(player->finished_ms), name_of(player->outcome).text);
}

static void print_content(const struct post *post)
{
    static const char *const kinds[] = {"Open Challenge", "Pairing", "Direct Challenge", "",
                                        "Game Session"};
    if (post->kind == PLY) {
        printf("%d. %s%s in %s", post->step, post->move, post->draw ? " draw?" : "",
               name_of(post->about).text);
    } else if (post->kind == CONCLUSION) {
        print_verdict(post->claim);
        printf("%s in %s", post->malformed ? ", malformed," : "", name_of(post->about).text);
    } else if (post->kind >= OPEN_CHALLENGE) {
        printf("%s", kinds[post->kind - OPEN_CHALLENGE]);
    } else {
        printf("kind %d for %s", post->kind, name_of(post->about).text);
    }
}

static void print_post(const struct post *post, int node)
{
    const struct known *known = &post->known[node];
    printf("  %6.1f %s %s: ", seconds(post->sent_ms), name_of(post).text, authors[post->author]);
    print_content(post);
    printf(post->trick ? " @%lld (%s)" : " @%lld", stamp(post->stamp), post->trick);
    if (post->elsewhere || post->refused_ms)
        printf(post->elsewhere ? ", elsewhere" : ", refused");
    if (post->lateness || post->stalled)
        printf(", stored %.1f%s", seconds(post->stored_ms), post->lateness ? " LATE" : "");
    if (post->attestation)
        printf(", attested @%lld at %.1f", stamp(post->attestation->stamp),
               seconds(post->attestation->stored_ms));
    if (post->vanished_ms)
        printf(", gone %.1f", seconds(post->vanished_ms));
    if (!known->first_ms && post->stored_ms)
        printf(", NEVER HELD");
    else if (known->first_ms && (!known->pushed || known->first_ms > post->stored_ms + 1000))
        printf(", %s %.1f", known->pushed ? "read" : "fetched", seconds(known->first_ms));
    if (known->noticed_ms)
        printf(", NOTICE %.1f%s", seconds(known->noticed_ms),
               known->retracted_ms ? " retracted" : "");
    puts("");
}

static void print_judgement(const struct post *post, const struct node *node)
{
    struct buffer json = {0};
    if (post->kind != CONCLUSION || !node->running)
        return;
    store_begin_reading(node->store);
    store_judgement(node->store, &post->event.id, &json);
    REQUIRE(store_commit(node->store));
    const char *said = strstr(buffer_string(&json), "\"reason\"");
    const char *end = said ? strstr(said, ",\"claimed\"") : NULL;
    if (said)
        printf("%14s%.*s\n", "", end ? (int)(end - said) : (int)strlen(said), said);
    buffer_finish(&json);
}

void timeline_print(const struct finding *finding)
{
    const struct game *game = finding->game;
    const struct post *before = NULL;
    printf("seed %llu, game %d, node %d, Conclusion %s: %s\n", (unsigned long long)world.seed,
           game->number, finding->node, name_of(finding->conclusion).text,
           failure_name(finding->failure));
    print_setting(game);
    EACH_POST (post, game) {
        /* The first of a flood stands for all of it. */
        if (post->kind != ATTESTATION && !(before && post->trick && post->trick == before->trick &&
                                           post->sent_ms == before->sent_ms))
            print_post(post, finding->node);
        print_judgement(post, &nodes[finding->node]);
        before = post;
    }
    for (const struct result *result = game->results; result < game->results + game->result_count;
         result++) {
        printf("  %6.1f node %d %s ", seconds(result->ms), result->node,
               result->conclusion ? "publishes" : "voids its result");
        if (result->conclusion)
            print_verdict(result->verdict);
        printf(" in %s, by %s\n", name_of(result->session).text, name_of(result->conclusion).text);
    }
}
