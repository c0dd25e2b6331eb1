/*
 * libsanki: the Sanki kernel (sashite.sanki.kernel/1) and its JSON interface.
 *
 * Nothing here does I/O, reads a clock, keeps global state or aborts on bad data. Rules, positions
 * and replays never change once made, so any number of threads may share them; a game is for one
 * thread at a time. Pointers must be valid unless a comment allows NULL. Returned strings live as
 * long as the rules they came from.
 */
#ifndef SANKI_H
#define SANKI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define SANKI_KERNEL_ID "sashite.sanki.kernel/1"
#define SANKI_ABI_ID "sashite.sanki.kernel-abi/1"
#define SANKI_TIME_LIMIT ((uint64_t)1 << 40) /* timings and durations are below this */

enum {
    SANKI_FEEN_SIZE = 320,         /* holds any FEEN and its terminator */
    SANKI_MOVE_SIZE = 32,          /* holds any compact Ply content and its terminator */
    SANKI_NOTATION_SIZE = 16,      /* holds any move in PMN or SAN and its terminator */
    SANKI_FEN_SIZE = 112,          /* holds any FEN and its terminator */
    SANKI_ERROR_SIZE = 256,        /* holds any message from sanki_rules_load */
    SANKI_DIGEST_SIZE = 65,        /* 64 hex digits and a terminator */
    SANKI_DOCUMENT_MAX = 32 << 20, /* a longer manifest or GGN document is refused */
    SANKI_PIECES_MAX = 64,         /* on the board and in hand together */
    SANKI_CONTENT_MAX = 256,       /* a longer Ply content is not a move */
    SANKI_CANDIDATE_CAP_MAX = 256, /* the greatest K */
    SANKI_PERFT_DEPTH_MAX = 32,    /* the deepest count */
    SANKI_REQUEST_MAX = 32 << 20,  /* a longer ABI request is `oversized` */
    SANKI_HAND = 64                /* in place of a square: a1 is 0, b1 is 1, h8 is 63 */
};

enum sanki_seat {
    SANKI_FIRST,
    SANKI_SECOND
};

enum sanki_status {
    SANKI_ONGOING,
    SANKI_CHECKMATE,
    SANKI_STALEMATE,
    SANKI_NOMOVE,
    SANKI_INSUFFICIENT,
    SANKI_REPETITION,
    SANKI_MOVELIMIT,
    SANKI_MOVECAP,
    SANKI_TIMEOUT,
    SANKI_RESIGNATION,
    SANKI_AGREEMENT
};

const char *sanki_status_name(enum sanki_status status);

/* False when the name is no status. "ongoing" is one, though no verdict has it. */
bool sanki_status_parse(const char *name, size_t size, enum sanki_status *status);

/* Rule systems */

struct sanki_rules;

/* Sashité's reference rules. Constant data: there is nothing to set up or free. */
const struct sanki_rules *sanki_rules_builtin(void);

/*
 * Gives the document whose SHA-256 is `digest` (64 hex digits), or NULL. The kernel checks the
 * digest itself. The bytes must last until the next call, or the end of the load.
 */
typedef const char *sanki_find_ggn(void *context, const char *digest, size_t *size);

/*
 * Compiles a manifest. The three reference GGN documents are built in; `find` (which may be NULL)
 * is asked for any other. Returns NULL, with the path of the member at fault in `error`.
 */
struct sanki_rules *sanki_rules_load(const char *manifest, size_t size, sanki_find_ggn *find,
                                     void *context, char error[SANKI_ERROR_SIZE]);
void sanki_rules_free(struct sanki_rules *rules); /* NULL is fine */

/*
 * The SHA-256 of a JSON document in its compact, key-sorted spelling, however it was saved. False,
 * with the cause in `error`, when it is not such a document.
 */
bool sanki_document_digest(const char *document, size_t size, char digest[SANKI_DIGEST_SIZE],
                           char error[SANKI_ERROR_SIZE]);

struct sanki_rules_info {
    const char *kernel;     /* SANKI_KERNEL_ID */
    const char *game;       /* "sanki" */
    const char *name;       /* the manifest's label, as JSON spells it between quotes */
    const char *parameters; /* the JSON object of that name in the answer to `describe` */
    uint8_t digest[32];     /* of the manifest in its compact, key-sorted spelling */
    uint32_t max_step;
    uint32_t candidate_cap;
};

struct sanki_rules_info sanki_rules_info(const struct sanki_rules *rules);

/* The variants' names in alphabetical order; NULL past the last. */
const char *sanki_variant_name(const struct sanki_rules *rules, size_t index);

/* False when the rules have no such pairing. */
bool sanki_initial_feen(const struct sanki_rules *rules, const char *first_variant,
                        const char *second_variant, char feen[SANKI_FEEN_SIZE]);

/* Positions */

/* A checked position. Copy it freely; it refers to its rules, which must outlive it. */
struct sanki_position {
    uint64_t opaque[64];
};

/* False when the text is not a FEEN of an 8x8 board in the rules' styles. */
bool sanki_position_parse(struct sanki_position *position, const struct sanki_rules *rules,
                          const char *feen, size_t size);

/* A phrase that says why sanki_position_parse refuses the text; NULL if it does not. */
const char *sanki_feen_fault(const struct sanki_rules *rules, const char *feen, size_t size);

/* Returns the length. */
size_t sanki_position_write(const struct sanki_position *position, char feen[SANKI_FEEN_SIZE]);

enum sanki_seat sanki_position_turn(const struct sanki_position *position);
const char *sanki_position_variant(const struct sanki_position *position, enum sanki_seat seat);

/* Whether one of the seat's royals is attacked, whatever the markers say. */
bool sanki_in_check(const struct sanki_position *position, enum sanki_seat seat);

struct sanki_piece {
    const char *name;       /* in its side's variant, such as "chariot"; "" if it has none */
    enum sanki_seat side;   /* the case of its letter */
    enum sanki_seat holder; /* whose hand it is in; on the board, `side` */
    uint8_t square;         /* or SANKI_HAND */
    uint8_t count;          /* above 1 only in a hand */
    char letter;            /* upper case */
    char state;             /* '+', '-' or 0 */
    bool royal;
};

/* The board from a1 to h8, then each hand in FEEN order. Returns how many entries it wrote. */
size_t sanki_position_pieces(const struct sanki_position *position,
                             struct sanki_piece pieces[SANKI_PIECES_MAX]);

struct sanki_move {
    uint8_t from; /* a square, or SANKI_HAND for a drop */
    uint8_t to;
    char content[SANKI_MOVE_SIZE]; /* as a Ply spells it: ["e2","e4",null] */
};

/* Writes the first `capacity` legal moves, sorted by content, and returns how many there are. */
size_t sanki_legal_moves(const struct sanki_position *position, struct sanki_move *moves,
                         size_t capacity);

/* Why the position kernel rejects a Ply's content. */
enum sanki_legality {
    SANKI_LEGAL,
    SANKI_NOT_A_MOVE,
    SANKI_NO_SUCH_PIECE,
    SANKI_NO_SUCH_MOVEMENT,
    SANKI_WRONG_ACTOR,
    SANKI_ROYAL_UNSAFE,
    SANKI_NIFU,
    SANKI_UCHIFUZUME,
    SANKI_GAME_OVER, /* only from sanki_game_play */
    SANKI_NOT_CHESS, /* only from the SAN calls */
    SANKI_AMBIGUOUS  /* only from sanki_san_parse */
};

/* A phrase for people, such as "it leaves the mover in check". */
const char *sanki_legality_text(enum sanki_legality legality);

/* Plays the content if it is legal, and otherwise changes nothing. `irreversible` may be NULL. */
enum sanki_legality sanki_apply(struct sanki_position *position, const char *content, size_t size,
                                bool *irreversible);

/* What the position alone decides: ongoing, checkmate, stalemate, nomove or insufficient. */
enum sanki_status sanki_classify(const struct sanki_position *position);

/* Counts legal move sequences, whatever draws lie on the way. 0 past SANKI_PERFT_DEPTH_MAX. */
uint64_t sanki_perft(const struct sanki_position *position, unsigned depth);

/*
 * Notation. A writer takes a Ply's content, and leaves "" unless the move is legal. A parser sets
 * `move` only if it is legal. `position` is the one before the move.
 */

/* PMN serves every pairing: e2-e4, e4+d5, e1~g1, F*e4, b2+b1=t/f. No other spelling is read. */
enum sanki_legality sanki_pmn_write(const struct sanki_position *position, const char *content,
                                    size_t size, char pmn[SANKI_NOTATION_SIZE]);
enum sanki_legality sanki_pmn_parse(const struct sanki_position *position, const char *pmn,
                                    size_t size, struct sanki_move *move);

/*
 * Whether SAN and FEN apply: both sides move as in chess, and a chess program would take the
 * position. If so, they apply to the rest of the game too.
 */
bool sanki_position_is_chess(const struct sanki_position *position);

/* The parser also reads 0-0, e8Q, Ng1-f3 and UCI's g1f3, and does not check x, +, #, ! or ?. */
enum sanki_legality sanki_san_write(const struct sanki_position *position, const char *content,
                                    size_t size, char san[SANKI_NOTATION_SIZE]);
enum sanki_legality sanki_san_parse(const struct sanki_position *position, const char *san,
                                    size_t size, struct sanki_move *move);

/* What a FEN counts and a position does not. */
struct sanki_counters {
    uint32_t reversible; /* half-moves since the last irreversible one */
    uint32_t half_moves; /* since the game's first move */
};

/*
 * Both are false unless the position is chess, and in both `counters` may be NULL. An en passant
 * square is written only where the capture is legal. The text may leave out both of its numbers.
 */
bool sanki_fen_write(const struct sanki_position *position, const struct sanki_counters *counters,
                     char fen[SANKI_FEN_SIZE]);
bool sanki_fen_parse(struct sanki_position *position, struct sanki_counters *counters,
                     const struct sanki_rules *rules, const char *fen, size_t size);

/* Games: moves without clocks, for a bot or a viewer */

struct sanki_verdict {
    enum sanki_status status;
    uint8_t result[2]; /* by seat: 100 and 0, or 50 and 50 */
};

struct sanki_game;

/* `counters` may be NULL. The position's rules must outlive the game. NULL when out of memory. */
struct sanki_game *sanki_game_create(const struct sanki_position *start,
                                     const struct sanki_counters *counters);
void sanki_game_destroy(struct sanki_game *game); /* NULL is fine */

/* Plays the content if it is legal and the game has not ended, and otherwise changes nothing. */
enum sanki_legality sanki_game_play(struct sanki_game *game, const char *content, size_t size);

/* Takes back the last half-move. False at the start. */
bool sanki_game_undo(struct sanki_game *game);

/* The current position. It belongs to the game, and changes with it. */
const struct sanki_position *sanki_game_position(const struct sanki_game *game);

struct sanki_game_state {
    size_t length;            /* half-moves that can be undone */
    struct sanki_verdict end; /* SANKI_ONGOING until the position, repetition or a limit ends it */
    struct sanki_counters counters;
    uint32_t occurrences; /* of the current position, this one included */
};

struct sanki_game_state sanki_game_state(const struct sanki_game *game);

/* The half-moves played, from 0. False past the last. */
bool sanki_game_move(const struct sanki_game *game, size_t index, struct sanki_move *move);

/* Sessions */

struct sanki_period {
    uint64_t duration;
    uint64_t increment; /* 0 when absent */
    uint32_t plies;     /* the quota; 0 when absent */
};

struct sanki_clock {
    uint64_t remaining;
    uint32_t period;
    uint32_t plies_in_period;
};

struct sanki_ply {
    uint8_t id[32];
    const char *content;
    size_t content_size;
    uint64_t timing; /* canonical */
    uint32_t step;
    enum sanki_seat seat;
    bool draw;
};

struct sanki_session {
    const char *position; /* the initial FEEN */
    size_t position_size;
    const struct sanki_period *periods;
    size_t period_count;
    uint64_t start;                /* t0 */
    const struct sanki_ply *plies; /* in any order */
    size_t ply_count;
};

enum sanki_error {
    SANKI_OK,
    SANKI_OUT_OF_MEMORY,
    SANKI_BAD_POSITION,    /* not a FEEN, or `second` is to move */
    SANKI_BAD_TIME_CONTROL /* no period, a value out of range, or a duration of 0 with no quota */
};

/*
 * A session played out once, for every cutoff: the chain at a cutoff is a prefix of the whole
 * chain. It borrows the rules and all that `session` points to, which must outlive it.
 */
struct sanki_replay;

/* Sets `*replay`, to NULL unless it returns SANKI_OK. */
enum sanki_error sanki_replay_create(struct sanki_replay **replay, const struct sanki_rules *rules,
                                     const struct sanki_session *session);
void sanki_replay_destroy(struct sanki_replay *replay); /* NULL is fine */

/* False when the cutoff is before t0, where there is no verdict. */
bool sanki_replay_verdict(const struct sanki_replay *replay, enum sanki_seat invoker,
                          uint64_t cutoff, struct sanki_verdict *verdict);

struct sanki_state {
    size_t length; /* half-moves in the chain; if it is ongoing, slot `length` is unfilled */
    struct sanki_verdict end;               /* SANKI_ONGOING unless the chain ended by itself */
    uint64_t anchor;                        /* the boundary T of slot `length` */
    struct sanki_clock clocks[2];           /* by seat, at the anchor */
    struct sanki_clock clocks_at_cutoff[2]; /* the player on move charged; 0 left if flagged */
};

struct sanki_state sanki_replay_state(const struct sanki_replay *replay, uint64_t cutoff);

struct sanki_half_move {
    size_t ply;        /* an index into the session's Plies */
    uint64_t timing;   /* of that Ply */
    uint64_t boundary; /* T of its slot */
    bool premove;
    uint8_t from; /* a square, or SANKI_HAND */
    uint8_t to;
    struct sanki_clock clocks[2]; /* by seat, after it; 0 left if flagged */
};

/* Slots count from 0 in play order: 2 * (step - 1) + seat. False past the end of the chain. */
bool sanki_replay_half_move(const struct sanki_replay *replay, size_t slot,
                            struct sanki_half_move *half_move);

/* The position after `length` half-moves. False past the end of the chain. */
bool sanki_replay_position(const struct sanki_replay *replay, size_t length,
                           struct sanki_position *position);

enum sanki_fate {
    SANKI_PLY_SELECTED,
    SANKI_PLY_ILLEGAL,
    SANKI_PLY_NOT_A_MOVE,
    SANKI_PLY_DUPLICATE,  /* the same content and draw flag as one that the scan met first */
    SANKI_PLY_BEYOND_CAP, /* its window's scan gave up after K candidates */
    SANKI_PLY_SUPERSEDED, /* another was selected before the scan came to it */
    SANKI_PLY_BEFORE_START,
    SANKI_PLY_AFTER_CUTOFF,
    SANKI_PLY_UNREACHED /* the chain never came to its slot */
};

struct sanki_ply_fate {
    enum sanki_fate fate;
    enum sanki_legality legality; /* the reason for SANKI_PLY_ILLEGAL */
};

/* A stable code, such as "beyond_cap". */
const char *sanki_fate_name(enum sanki_fate fate);

/* Works out what became of each of the session's Plies; `fates` has room for them all. */
void sanki_replay_explain(const struct sanki_replay *replay, uint64_t cutoff,
                          struct sanki_ply_fate *fates);

/*
 * Selection without the rules, for a caller that has another kernel judge legality and must keep
 * its requests small. Which Plies count depends on each slot's boundary, and so on legality: no
 * small set can be named in advance. But given a slot's true boundary, any set of Plies that holds
 * the candidates below selects the same Ply there as the whole set does, at every cutoff.
 */
struct sanki_slots;

/*
 * Borrows the Plies. Left out are steps above `max_step`, and slots that so few Plies could never
 * reach. NULL when out of memory.
 */
struct sanki_slots *sanki_slots_create(const struct sanki_ply *plies, size_t count, uint64_t start,
                                       uint32_t max_step);
void sanki_slots_destroy(struct sanki_slots *slots); /* NULL is fine */

/*
 * Writes the indexes of the Plies that selection may try in a slot, in the order that it would,
 * and returns how many: at most 2 * cap. A cap above SANKI_CANDIDATE_CAP_MAX counts as that.
 */
size_t sanki_slots_candidates(const struct sanki_slots *slots, size_t slot, uint64_t boundary,
                              uint32_t cap, size_t *indexes);

/* The kernel ABI */

/*
 * Answers one request; a bad one gets an error response. The caller frees the result, which is
 * terminated, with free(). NULL when out of memory. `response_size` may be NULL.
 */
char *sanki_abi_call(const struct sanki_rules *rules, const char *request, size_t size,
                     size_t *response_size);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
