/* What the script knows: every event that anyone signed, and what became of it. */
#pragma once

#include "kernel/sanki.h"
#include "nostr/event.h"
#include "tests/simulation/world.h"

/* The kinds, from the specifications. */
enum {
    DELETION = 5,
    VANISH_REQUEST = 62,
    ATTESTATION = 3410,
    OPEN_CHALLENGE = 3418,
    PAIRING = 3419,
    DIRECT_CHALLENGE = 3420,
    GAME_SESSION = 3422,
    PLY = 3423,
    CONCLUSION = 3425
};

/* Authors, after the two seats. */
enum {
    STRANGER = 2,
    MATCHMAKER,
    TIMESTAMPER
};

enum {
    UNTIMED = -1,
    PLIES_MAX = 512
};

/* A signed event. Times in milliseconds are true ones, and 0 for what has not happened. */
struct post {
    struct post *next; /* of its game */
    struct game *game;
    int author;
    int kind;
    int64_t stamp, expires;
    const char *trick; /* what a cheat meant by it; NULL if it is sincere */
    bool elsewhere;    /* sent to the other relay alone */

    struct post *about; /* the session of a Ply or Conclusion; what is attested or deleted */
    int step;
    bool draw;
    char move[SANKI_MOVE_SIZE];
    struct sanki_verdict claim;
    bool malformed;

    struct event event;
    struct buffer json;

    int64_t sent_ms, refused_ms, stored_ms, vanished_ms;
    int64_t lateness;   /* seconds by which it missed the window, and was let in all the same */
    bool stalled;       /* the relay took over a second to store it */
    struct post *fatal; /* the request that deleted it */
    struct post *attestation;

    struct sight {
        bool seen, gone, forgotten;
    } sights[2]; /* by seat */

    struct known {
        int64_t first_ms;
        bool pushed;
        int64_t noticed_ms, retracted_ms;
    } known[NODES_MAX]; /* to each node, from the timing relay */
};

enum ending {
    BY_MATE,
    BY_RESIGNING,
    BY_LEAVING,
    BY_DRAW
};

struct player {
    struct game *game;
    int seat;
    unsigned tricks; /* one bit for each that he knows; none for an honest player */
    int tricks_left, tricks_pending;
    bool has_deleted; /* a Ply, which he will not play again */

    bool rereads; /* his client drops what the relay has dropped */
    bool hasty;   /* it counts a Ply before its attestation comes */
    bool premoves;
    int ahead; /* seconds by which he stamps a claim ahead */
    int64_t delay_ms, reconnect_ms;

    struct timer timer;
    struct post *awaited; /* he has sent it, and not yet seen it */
    int on_the_way;       /* events that he is yet to see */
    int posts_left, premoved;
    int64_t last_stamp, ready_ms;
    bool concluded, left, finished;
    struct post *session;
    const struct post *outcome; /* the Conclusion that ended the game, as he saw it */
    int64_t finished_ms;
};

/* A result as it was published; `conclusion` is NULL when it voids the one before. */
struct result {
    int node;
    int64_t ms;
    const struct post *session, *conclusion;
    struct sanki_verdict verdict;
};

struct game {
    int number;
    bool paired;
    struct sanki_period period;
    int64_t begins_ms;

    /* How it is meant to go. */
    enum ending ending;
    int loser, steps;

    struct player players[2];
    struct post *challenges[2], *founding;
    struct post *first, *last;
    int64_t stored_to_ms;
    struct result results[32];
    int result_count;
};

extern struct game games[GAMES];

#define EACH_POST(each, game)                                                                      \
    for (struct post * (each) = (game)->first; each; (each) = (each)->next)

/* Signs the event that the draft describes, and adds it to its game. */
struct post *post_create(const struct post *draft);
struct post *post_with_id(const struct id *id);
void posts_destroy(void);

struct id key_of(const struct game *game, int author);

/* One session, played out on some of its events. */
struct board {
    int64_t start;
    struct sanki_ply plies[PLIES_MAX];
    struct sanki_replay *replay;
};

/* An event's timing as someone has it, or UNTIMED if it does not count for him. */
typedef int64_t timing_of(const struct post *post, const void *context);

void board_open(struct board *board, const struct post *session, timing_of *timing,
                const void *context);
void board_close(struct board *board);
bool board_bears_out(const struct board *board, const struct post *conclusion, int64_t cutoff);

/* The protocol's order: by timing, then by id. Everything comes before NULL. */
bool comes_before(const struct post *a, const struct post *b, timing_of *timing,
                  const void *context);

/* Each is NULL when there is none. */
struct post *first_session(const struct game *game, timing_of *timing, const void *context);
const struct post *first_right_claim(const struct board *board, const struct post *session,
                                     timing_of *timing, const void *context);

const char *initial_position(void);
