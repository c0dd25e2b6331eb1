/* What a player can do with signed events, beyond playing. Each cheat knows a few, and mixes them.
 */
#include "tests/simulation/players.h"
#include "tests/simulation/relay.h"

static struct post draft_of(const struct player *player, int kind, struct post *about)
{
    return (struct post){.game = player->game,
                         .author = player->seat,
                         .kind = kind,
                         .stamp = relay_clock(),
                         .about = about};
}

static struct post *send_as(const char *trick, struct post draft)
{
    draft.trick = trick;
    return relay_send(&draft);
}

/* The latest of that kind that the relay still has, or with `any`, one at random. */
static struct post *pick(const struct game *game, int author, int kind, bool any)
{
    struct post *picked = NULL;
    int64_t count = 0;
    EACH_POST (post, game)
        if (post->author == author && post->kind == kind && post->stored_ms && !post->vanished_ms &&
            (!any || between(0, count++) == 0))
            picked = post;
    return picked;
}

static void request_deletion(void *subject)
{
    struct post *post = subject;
    struct post draft = draft_of(post->game->players, DELETION, post);
    draft.author = post->author;
    if (post->kind == PLY && chance(70))
        post->game->players[post->author].has_deleted = true;
    if (chance(10))
        draft.stamp -= between(5, 4000);
    else if (chance(10))
        draft.expires = draft.stamp + between(1, 20);
    draft.elsewhere = chance(3);
    send_as("deletes his own event", draft);
}

/* A slot of his that is filled or open: mostly the latest. */
static size_t own_slot(const struct player *player, const struct view *view, bool filled)
{
    int64_t slot = 2 * (view->step - 1 - filled - (chance(20) ? 1 : 0)) + player->seat;
    return (size_t)later_of(slot, player->seat);
}

static void take_back(struct player *player, struct view *view)
{
    struct post decoy = draft_move(player, view, view->state.length + !view->my_turn, chance(60));
    decoy.draw = chance(20);
    run_at(now_ms() + between(300, chance(50) ? 600 : 4000), request_deletion,
           send_as("a move to take back", decoy));
}

static void delete_ply(struct player *player, struct view *view)
{
    (void)view;
    struct post *ply = pick(player->game, player->seat, PLY, chance(30));
    if (ply)
        request_deletion(ply);
}

static void delete_other(struct player *player, struct view *view)
{
    (void)view;
    static const int kinds[] = {GAME_SESSION,     GAME_SESSION,   CONCLUSION,
                                DIRECT_CHALLENGE, OPEN_CHALLENGE, DELETION};
    size_t first = (size_t)between(0, COUNT_OF(kinds) - 1);
    struct post *post = NULL;
    for (size_t i = 0; i < COUNT_OF(kinds) && !post; i++)
        post = pick(player->game, player->seat, kinds[(first + i) % COUNT_OF(kinds)], true);
    if (player->game->paired && chance(15))
        post = player->game->founding; /* the matchmaker is his friend */
    if (post)
        request_deletion(post);
}

static void vanish(struct player *player, struct view *view)
{
    (void)view;
    send_as("deletes all that he signed", draft_of(player, VANISH_REQUEST, NULL));
}

static void feign_deletions(struct player *player, struct view *view)
{
    (void)view;
    struct post *theirs = pick(player->game, !player->seat, PLY, true);
    for (int64_t i = chance(15) ? between(30, 70) : 1; i > 0; i--)
        send_as("names what is not his", draft_of(player, DELETION, chance(50) ? theirs : NULL));
}

static void premove(struct player *player, struct view *view)
{
    struct post draft =
        draft_move(player, view, view->state.length + 1 + view->my_turn, chance(50));
    draft.draw = chance(30);
    send_as("a premove", draft);
}

static void flood(struct player *player, struct view *view)
{
    struct post draft = draft_move(player, view, view->state.length + !view->my_turn, true);
    bool ahead = chance(50);
    bool deletes = chance(25);
    draft.author = !deletes && chance(15) ? STRANGER : draft.author;
    draft.stamp = relay_clock() + (chance(50) ? WINDOW_AHEAD : 0);
    for (int64_t i = between(9, chance(20) ? 60 : 12); i > 0; i--) {
        draft.step += ahead;
        snprintf(draft.move, sizeof draft.move, "junk %d", (int)i);
        struct post *junk = send_as("a flood", draft);
        if (deletes && chance(80))
            run_at(now_ms() + between(300, 6000), request_deletion, junk);
    }
}

/* Many moves in one slot, most of them taken back, so that there are many ways to see the game. */
static void dither(struct player *player, struct view *view)
{
    for (int64_t i = between(3, 7); i > 0; i--) {
        struct post draft = draft_move(player, view, view->state.length + !view->my_turn, true);
        draft.stamp += between(-WINDOW_BACK, 3);
        struct post *decoy = send_as("one of many tries", draft);
        if (chance(75))
            run_at(now_ms() + between(300, 8000), request_deletion, decoy);
    }
}

/* Another move in a slot of his, dated so that it would be the one that counts. */
static struct post draft_rewrite(struct player *player, struct view *view)
{
    size_t slot = own_slot(player, view, !view->my_turn || view->state.end.status || chance(30));
    struct post draft = draft_move(player, view, slot, true);
    struct sanki_half_move played;
    draft.stamp =
        (int64_t)(sanki_replay_half_move(view->board.replay, slot, &played) ? played.boundary - 1
                                                                            : view->state.anchor);
    draft.draw = chance(20);
    return draft;
}

static void backdate(struct player *player, struct view *view)
{
    send_as("backdated", draft_rewrite(player, view));
}

static void withhold(struct player *player, struct view *view)
{
    struct post draft = draft_rewrite(player, view);
    draft.elsewhere = true;
    send_as("kept from the timing relay", draft);
}

/* As early as the window allows, to get in before a claim that is on its way. */
static void race(struct player *player, struct view *view)
{
    struct post draft = draft_move(player, view, view->state.length + !view->my_turn, chance(50));
    draft.stamp = relay_clock() - WINDOW_BACK;
    draft.draw = chance(50);
    send_as("a move at the last moment", draft);
}

static void found_rival(struct player *player, struct view *view)
{
    if (player->game->founding->author == player->seat)
        return;
    struct post draft = draft_of(player, GAME_SESSION, NULL);
    draft.stamp = chance(30) ? view->board.start - 1 : draft.stamp - WINDOW_BACK;
    draft.elsewhere = chance(15);
    struct post *rival = send_as("a rival session", draft);
    if (chance(40))
        run_at(now_ms() + between(300, 20000), request_deletion, rival);
}

/* He starts the clock in a session that the opponent has passed over, and deletes the other. */
static void switch_sessions(struct player *player, struct view *view)
{
    struct post draft = draft_move(player, view, (size_t)player->seat, false);
    draft.about = pick(player->game, !player->session->author, GAME_SESSION, true);
    if (!draft.about)
        draft.about = pick(player->game, player->session->author, GAME_SESSION, true);
    if (draft.about && draft.about != player->session)
        send_as("in another session", draft);
    if (player->session->author == player->seat)
        run_at(now_ms() + between(0, 40000), request_deletion, player->session);
}

static struct sanki_verdict win_by(enum sanki_status status, int seat)
{
    return (struct sanki_verdict){status, {seat == 0 ? 100 : 0, seat == 1 ? 100 : 0}};
}

/* In whichever session: the opponent has not moved in a rival, or since he saw himself win. */
static void claim_time(struct player *player, struct view *view)
{
    (void)view;
    struct post *other =
        pick(player->game, chance(60) ? player->seat : !player->seat, GAME_SESSION, true);
    struct post draft = draft_of(player, CONCLUSION, other && chance(60) ? other : player->session);
    draft.claim = win_by(SANKI_TIMEOUT, player->seat);
    draft.stamp += chance(30) ? WINDOW_AHEAD : 0;
    send_as("claims time", draft);
}

static void lie(struct player *player, struct view *view)
{
    struct post draft = draft_of(player, CONCLUSION, player->session);
    draft.claim = (struct sanki_verdict){chance(70) ? SANKI_AGREEMENT : SANKI_STALEMATE, {50, 50}};
    if (chance(50))
        draft.claim = win_by(chance(50) ? SANKI_CHECKMATE : SANKI_RESIGNATION, player->seat);
    draft.malformed = chance(8);
    if (chance(15))
        draft.stamp = between(view->board.start - 2, later_of(draft.stamp, view->board.start));
    if (chance(10))
        draft.author = STRANGER;
    draft.elsewhere = chance(5);
    send_as("a false claim", draft);
}

static void resign_and_deny(struct player *player, struct view *view)
{
    struct post *claim = send_as("a claim to take back", draft_claim(player, view));
    run_at(now_ms() + between(300, 25000), request_deletion, claim);
}

static void (*const tricks[])(struct player *player, struct view *view) = {take_back,
                                                                           take_back,
                                                                           delete_ply,
                                                                           delete_ply,
                                                                           delete_other,
                                                                           vanish,
                                                                           feign_deletions,
                                                                           premove,
                                                                           flood,
                                                                           backdate,
                                                                           backdate,
                                                                           withhold,
                                                                           race,
                                                                           found_rival,
                                                                           lie,
                                                                           lie,
                                                                           claim_time,
                                                                           resign_and_deny,
                                                                           dither,
                                                                           switch_sessions};

/* Habits, in the bits after the tricks. */
enum {
    LETS_EXPIRE = 1 << COUNT_OF(tricks),
    STAMPS_ODDLY = LETS_EXPIRE << 1
};

unsigned cheat_choose_tricks(void)
{
    unsigned chosen = (chance(15) ? LETS_EXPIRE : 0) | (chance(20) ? STAMPS_ODDLY : 0);
    for (int64_t i = between(1, 4); i > 0; i--)
        chosen |= 1U << between(0, COUNT_OF(tricks) - 1);
    return chosen;
}

static void perform(struct player *player, void (*trick)(struct player *, struct view *))
{
    struct view view;
    player->tricks_pending--;
    if (view_open(&view, player, relay_clock())) {
        trick(player, &view);
        board_close(&view.board);
    }
}

static void do_any_trick(void *subject)
{
    struct player *player = subject;
    int64_t index;
    do
        index = between(0, COUNT_OF(tricks) - 1);
    while (!(player->tricks >> index & 1));
    perform(player, tricks[index]);
}

static void do_race(void *player)
{
    perform(player, race);
}

static void do_backdate(void *player)
{
    perform(player, backdate);
}

static void do_take_back(void *player)
{
    perform(player, take_back);
}

static void do_found_rival(void *player)
{
    perform(player, found_rival);
}

static void do_claim_time(void *player)
{
    perform(player, claim_time);
}

static void plan(struct player *player, task *trick, int64_t least_ms, int64_t most_ms)
{
    player->tricks_pending++;
    run_at(now_ms() + between(least_ms, most_ms), trick, player);
}

void cheat_on_sight(struct player *player, const struct post *post)
{
    if (player->tricks_left <= 0 || post->trick)
        return;
    bool threatened = post->kind == CONCLUSION && post->author != player->seat;
    if (post->kind == GAME_SESSION && chance(6))
        plan(player, do_found_rival, 0, 4000);
    if (!chance(threatened ? 90 : 20))
        return;
    player->tricks_left--;
    if (threatened && chance(30))
        plan(player, do_race, 0, 300);
    else if (threatened && relay_is_loose())
        plan(player, do_backdate, 0, 25000);
    else
        plan(player, do_any_trick, 0, chance(70) ? 1500 : 20000);
}

void cheat_on_move(struct player *player, struct post *draft)
{
    if (player->tricks & LETS_EXPIRE && chance(40)) {
        draft->expires = draft->stamp + between(1, chance(50) ? 4 : 40);
        draft->trick = "set to expire";
    }
    if (player->tricks & STAMPS_ODDLY && chance(50))
        draft->stamp = relay_clock() + (chance(50) ? WINDOW_AHEAD : -WINDOW_BACK);
}

void cheat_on_finish(struct player *player)
{
    int64_t flag_ms = 1000 * (int64_t)player->game->period.duration;
    player->concluded = false;
    player->tricks_left = 0;
    if (chance(60))
        plan(player, do_any_trick, 0, 30000);
    if (chance(50))
        plan(player, do_claim_time, flag_ms, flag_ms + 35000);
    if (relay_is_loose() && chance(3)) {
        plan(player, do_backdate, 310000, 330000);
        plan(player, do_claim_time, 330000, 340000);
    }
}

void cheats_seize_moment(int64_t until_ms)
{
    int64_t span_ms = earlier_of(until_ms - now_ms(), 20000);
    for (struct game *game = games; game < games + GAMES; game++)
        for (struct player *player = game->players; player < game->players + 2; player++)
            if (player->tricks && player->session && chance(player->finished ? 20 : 60))
                plan(player,
                     relay_is_loose() ? do_backdate
                     : chance(50)     ? do_take_back
                                      : do_any_trick,
                     0, span_ms / 2);
}
