#include "tests/simulation/players.h"

#include "tests/simulation/relay.h"

enum {
    POSTS_MAX = 40,
    THINK_MAX_MS = 1200,
    /* In seconds. Once its cutoff is this old, nothing can be stamped before a Conclusion. */
    WINDOW_PASSED = WINDOW_BACK + 2
};

struct game games[GAMES];

static int64_t timing_in_view(const struct post *post, const void *context)
{
    const struct player *player = context;
    const struct sight *sight = &post->sights[player->seat];
    if (!sight->seen || sight->forgotten)
        return UNTIMED;
    if (!world.attested)
        return post->stamp;
    if (post->attestation && post->attestation->sights[player->seat].seen)
        return post->attestation->stamp;
    return player->hasty && post->kind == PLY ? post->stored_ms / 1000 : UNTIMED;
}

/* He keeps the view on which a claim was made, and his only session. */
static void drop_what_is_gone(struct player *player)
{
    if (!player->rereads || player->concluded)
        return;
    EACH_POST (post, player->game)
        post->sights[player->seat].forgotten = post->sights[player->seat].gone;
    if (player->session && !first_session(player->game, timing_in_view, player))
        player->session->sights[player->seat].forgotten = false;
}

bool view_open(struct view *view, struct player *player, int64_t now)
{
    drop_what_is_gone(player);
    struct post *session = first_session(player->game, timing_in_view, player);
    if (!session)
        return false;
    player->session = session;
    board_open(&view->board, session, timing_in_view, player);
    view->now = now;
    view->state =
        sanki_replay_state(view->board.replay, (uint64_t)later_of(now, view->board.start));
    view->my_turn = (int)view->state.length % 2 == player->seat;
    view->step = (int)(view->state.length + !view->my_turn) / 2 + 1;
    return true;
}

/* The two shortest mates, by the loser's seat and then by slot. */
static const char *planned_move(const struct game *game, size_t slot)
{
    static const char *const lines[2][5] = {
        {"[\"f2\",\"f3\",null]", "[\"e7\",\"e5\",null]", "[\"g2\",\"g4\",null]",
         "[\"d8\",\"h4\",null]", "[\"a2\",\"a3\",null]"},
        {"[\"e2\",\"e4\",null]", "[\"f7\",\"f6\",null]", "[\"d2\",\"d4\",null]",
         "[\"g7\",\"g5\",null]", "[\"d1\",\"h5\",null]"}};
    return slot < COUNT_OF(lines[0]) && (game->ending == BY_MATE || slot < 3)
               ? lines[game->loser][slot]
               : NULL;
}

struct post draft_move(const struct player *player, const struct view *view, size_t length,
                       bool strays)
{
    struct post draft = {.game = player->game,
                         .author = player->seat,
                         .kind = PLY,
                         .stamp = view->now,
                         .about = player->session,
                         .step = (int)length / 2 + 1};
    const char *move = strays ? NULL : planned_move(player->game, length);
    struct sanki_position position;
    struct sanki_move moves[64];
    if (length <= view->state.length &&
        sanki_replay_position(view->board.replay, length, &position) &&
        (!move || sanki_apply(&position, move, strlen(move), NULL) != SANKI_LEGAL)) {
        int64_t count = (int64_t)sanki_legal_moves(&position, moves, COUNT_OF(moves));
        move = count ? moves[between(0, earlier_of(count, COUNT_OF(moves)) - 1)].content : NULL;
    }
    const char *guess =
        player->seat == SANKI_FIRST ? "[\"h2\",\"h3\",null]" : "[\"h7\",\"h6\",null]";
    snprintf(draft.move, sizeof draft.move, "%s", move ? move : guess);
    return draft;
}

struct post draft_claim(const struct player *player, const struct view *view)
{
    struct post draft = {.game = player->game,
                         .author = player->seat,
                         .kind = CONCLUSION,
                         .stamp = view->now,
                         .about = player->session};
    REQUIRE(sanki_replay_verdict(view->board.replay, (enum sanki_seat)player->seat,
                                 (uint64_t)later_of(view->now, view->board.start), &draft.claim));
    return draft;
}

static void send_own(struct player *player, struct post draft)
{
    if (player->tricks)
        cheat_on_move(player, &draft);
    player->posts_left--;
    player->ready_ms = 0;
    player->last_stamp = draft.kind == PLY ? draft.stamp : player->last_stamp;
    player->concluded = draft.kind == CONCLUSION;
    player->awaited = relay_send(&draft);
}

static void finish(struct player *player, const struct post *outcome)
{
    player->finished = true;
    player->finished_ms = now_ms();
    player->outcome = outcome;
    if (player->tricks)
        cheat_on_finish(player);
}

static bool has_thought(struct player *player)
{
    if (!player->ready_ms)
        player->ready_ms = now_ms() + between(0, THINK_MAX_MS);
    if (player->ready_ms > now_ms())
        timer_set(&player->timer, player->ready_ms);
    return player->ready_ms <= now_ms();
}

/* A claim is always the kernel's verdict on his view; what he chooses is when to make one. */
static void play(struct player *player, struct view *view)
{
    const struct game *game = player->game;
    struct post claim = draft_claim(player, view);
    bool is_over = claim.claim.status != SANKI_RESIGNATION;
    /* A mate that was missed ends like a game that is given up. */
    bool gives_up =
        player->seat == game->loser &&
        view->step > (game->ending == BY_MATE ? 3 : game->steps) + (game->ending == BY_DRAW);

    if (is_over && claim.claim.result[player->seat] == 0 && (player->tricks || chance(80))) {
        player->posts_left--;
    } else if (gives_up && !is_over && (game->ending == BY_LEAVING || player->tricks)) {
        player->left = true;
    } else if (is_over || gives_up) {
        if (has_thought(player))
            send_own(player, claim);
    } else if (view->my_turn && has_thought(player)) {
        struct post move = draft_move(player, view, view->state.length, player->has_deleted);
        move.stamp = earlier_of(move.stamp, relay_clock() + 1);
        move.draw = game->ending == BY_DRAW && view->step >= game->steps;
        send_own(player, move);
    } else if (!view->my_turn && player->premoves && player->premoved < view->step) {
        struct post move = draft_move(player, view, view->state.length + 1, false);
        move.stamp = earlier_of(move.stamp, relay_clock() + 1);
        player->premoved = view->step;
        send_own(player, move);
    }
}

static void accept_founding(struct player *player)
{
    struct game *game = player->game;
    const struct post *founding = game->founding;
    if (!founding || !founding->sights[player->seat].seen || founding->author == player->seat)
        return;
    EACH_POST (post, game)
        if (post->kind == GAME_SESSION && post->sights[player->seat].seen)
            return;
    send_own(player, (struct post){.game = game,
                                   .author = player->seat,
                                   .kind = GAME_SESSION,
                                   .stamp = relay_clock()});
}

static void look(void *subject)
{
    struct player *player = subject;
    struct view view;
    if (player->finished)
        return;
    timer_set(&player->timer, now_ms() + between(700, 1300));
    if (player->posts_left <= 0 || now_ms() > player->game->begins_ms + 400000) {
        finish(player, NULL);
    } else if (view_open(&view, player, relay_clock() + player->ahead)) {
        const struct post *end =
            first_right_claim(&view.board, player->session, timing_in_view, player);
        player->concluded = end || (player->awaited && player->awaited->kind == CONCLUSION);
        if (end && !player->on_the_way &&
            relay_clock() >= timing_in_view(end, player) + WINDOW_PASSED)
            finish(player, end);
        else if (!end && !player->awaited &&
                 view.now >= later_of(view.board.start, player->last_stamp))
            play(player, &view);
        board_close(&view.board);
    } else if (!player->awaited) {
        accept_founding(player);
    }
}

/* Sends the next of the events that come before a Game Session. */
static void found(void *subject)
{
    struct game *game = subject;
    struct post draft = {.game = game, .kind = OPEN_CHALLENGE, .stamp = relay_clock()};
    if (!game->paired) {
        draft.kind = DIRECT_CHALLENGE;
        draft.author = chance(50);
    } else if (game->challenges[1]) {
        draft.kind = PAIRING;
        draft.author = MATCHMAKER;
    } else {
        draft.author = game->challenges[0] != NULL;
    }
    relay_send(&draft);
}

/* Players delete notes that have nothing to do with the game. */
static void tidy_up(void *subject)
{
    const struct player *player = subject;
    relay_send(&(struct post){
        .game = player->game, .author = player->seat, .kind = DELETION, .stamp = relay_clock()});
}

/* And they withdraw an Open Challenge that has served. */
static void withdraw(void *subject)
{
    struct post *challenge = subject;
    relay_send(&(struct post){.game = challenge->game,
                              .author = challenge->author,
                              .kind = DELETION,
                              .stamp = relay_clock(),
                              .about = challenge});
}

static task see_as_first, see_as_second;

static void see(struct player *player, struct post *post)
{
    int64_t back_ms = relay_reachable_ms(player);
    if (back_ms > now_ms()) {
        run_at(back_ms, player->seat ? see_as_second : see_as_first, post);
        return;
    }
    post->sights[player->seat].seen = true;
    player->on_the_way--;
    const struct post *awaited = player->awaited;
    if (awaited && awaited->sights[player->seat].seen &&
        (awaited->vanished_ms || timing_in_view(awaited, player) != UNTIMED))
        player->awaited = NULL;
    if (player->tricks)
        cheat_on_sight(player, post);
    timer_set(&player->timer, now_ms() + 1);
}

static void see_as_first(void *post)
{
    see(&((struct post *)post)->game->players[0], post);
}

static void see_as_second(void *post)
{
    see(&((struct post *)post)->game->players[1], post);
}

void players_expect(const struct post *post)
{
    post->game->players[0].on_the_way++;
    post->game->players[1].on_the_way++;
}

void players_show(struct post *post)
{
    struct game *game = post->game;
    run_at(now_ms() + between(5, game->players[0].delay_ms), see_as_first, post);
    run_at(now_ms() + between(5, game->players[1].delay_ms), see_as_second, post);
    if (post->kind == OPEN_CHALLENGE) {
        game->challenges[post->author] = post;
        run_at(now_ms() + between(0, 500), found, game);
        if (chance(20))
            run_at(now_ms() + between(2000, 15000), withdraw, post);
    } else if (post->kind == PAIRING || post->kind == DIRECT_CHALLENGE) {
        game->founding = post;
    }
}

static void hide_from_first(void *post)
{
    ((struct post *)post)->sights[0].gone = true;
}

static void hide_from_second(void *post)
{
    ((struct post *)post)->sights[1].gone = true;
}

static void claim_again(void *subject)
{
    struct post *lost = subject;
    int64_t back_ms = relay_reachable_ms(&lost->game->players[lost->author]) + 500;
    if (back_ms > now_ms())
        run_at(back_ms, claim_again, lost);
    else
        relay_send(&(struct post){.game = lost->game,
                                  .author = lost->author,
                                  .kind = CONCLUSION,
                                  .stamp = relay_clock(),
                                  .about = lost->about,
                                  .claim = lost->claim});
}

void players_hide(struct post *post)
{
    /* The built-in relay loses events only by a rollback, and a mate stays a mate. */
    if (world.deployment == BUILT_IN && !post->trick && post->claim.status == SANKI_CHECKMATE)
        run_at(now_ms(), claim_again, post);
    run_at(now_ms() + between(5, post->game->players[0].delay_ms), hide_from_first, post);
    run_at(now_ms() + between(5, post->game->players[1].delay_ms), hide_from_second, post);
}

static void try_again(void *subject)
{
    struct post *post = subject;
    struct player *player = &post->game->players[post->author];
    if (player->awaited == post)
        player->awaited = NULL;
    player->ready_ms = now_ms();
    timer_set(&player->timer, now_ms());
}

void players_refuse(struct post *post)
{
    struct player *player = &post->game->players[post->author == SANKI_SECOND];
    int64_t again_ms = later_of(now_ms(), relay_reachable_ms(player)) + between(300, 700);
    post->game->players[0].on_the_way--;
    post->game->players[1].on_the_way--;
    if (post->kind >= OPEN_CHALLENGE && post->kind <= DIRECT_CHALLENGE)
        run_at(again_ms, found, post->game);
    else if (post == player->awaited)
        run_at(again_ms, try_again, post);
}

static void seat_player(struct game *game, int seat, bool cheats)
{
    struct player *player = &game->players[seat];
    *player = (struct player){.game = game, .seat = seat, .posts_left = POSTS_MAX};
    player->timer = (struct timer){.run = look, .subject = player};
    player->tricks = cheats ? cheat_choose_tricks() : 0;
    player->tricks_left = (int)between(1, 6);
    player->rereads = cheats || chance(60);
    player->hasty = chance(40);
    player->premoves = chance(25);
    player->ahead = chance(10) ? (int)between(2, WINDOW_AHEAD) : chance(50);
    player->delay_ms = between(20, 900);
    player->reconnect_ms = between(100, 3000);
    timer_set(&player->timer, game->begins_ms);
    if (chance(8))
        run_at(game->begins_ms + between(5000, 40000), tidy_up, player);
}

void games_begin(void)
{
    for (int i = 0; i < GAMES; i++) {
        static const enum ending endings[] = {BY_MATE,    BY_MATE,      BY_MATE, BY_LEAVING,
                                              BY_LEAVING, BY_RESIGNING, BY_DRAW};
        struct game *game = &games[i];
        *game = (struct game){.number = i, .period.increment = 3};
        game->paired = chance(40);
        game->period.duration = (uint64_t)between(14, chance(70) ? 25 : 60);
        game->begins_ms = OPENING_MS + between(0, GAMES_BEGIN_WITHIN_MS);
        if (i == 0 && chance(75))
            game->begins_ms = OPENING_MS - 70000; /* most relays are not new */
        game->ending = endings[between(0, COUNT_OF(endings) - 1)];
        game->loser = chance(50);
        game->steps = (int)between(0, 3);
        seat_player(game, game->loser, chance(65));
        seat_player(game, !game->loser, chance(15));
        run_at(game->begins_ms, found, game);
    }
}

bool games_are_over(void)
{
    for (const struct game *game = games; game < games + GAMES; game++)
        for (const struct player *player = game->players; player < game->players + 2; player++)
            if (!player->finished || player->on_the_way || player->tricks_pending)
                return false;
    return true;
}
