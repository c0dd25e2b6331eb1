#include "base/text.h"
#include "kernel/sanki.h"

static const char *const statuses[] = {
    [SANKI_ONGOING] = "ongoing",           [SANKI_CHECKMATE] = "checkmate",
    [SANKI_STALEMATE] = "stalemate",       [SANKI_NOMOVE] = "nomove",
    [SANKI_INSUFFICIENT] = "insufficient", [SANKI_REPETITION] = "repetition",
    [SANKI_MOVELIMIT] = "movelimit",       [SANKI_MOVECAP] = "movecap",
    [SANKI_TIMEOUT] = "timeout",           [SANKI_RESIGNATION] = "resignation",
    [SANKI_AGREEMENT] = "agreement",
};

const char *sanki_status_name(enum sanki_status status)
{
    return (size_t)status < COUNT_OF(statuses) ? statuses[status] : "";
}

bool sanki_status_parse(const char *name, size_t size, enum sanki_status *status)
{
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        if (text_is((struct text){name, size}, statuses[i])) {
            *status = (enum sanki_status)i;
            return true;
        }
    }
    return false;
}

const char *sanki_legality_text(enum sanki_legality legality)
{
    static const char *const phrases[] = {
        [SANKI_LEGAL] = "it is legal",
        [SANKI_NOT_A_MOVE] = "its content is not a move",
        [SANKI_NO_SUCH_PIECE] = "the mover has no such piece to move or drop",
        [SANKI_NO_SUCH_MOVEMENT] = "the piece can't go to that square",
        [SANKI_WRONG_ACTOR] = "its actor does not fit the promotion table",
        [SANKI_ROYAL_UNSAFE] = "it leaves the mover in check",
        [SANKI_NIFU] = "the file already holds such a piece of the mover's (nifu)",
        [SANKI_UCHIFUZUME] = "this piece may not be dropped to give mate (uchifuzume)",
        [SANKI_GAME_OVER] = "the game has ended",
        [SANKI_NOT_CHESS] = "SAN is only for chess against chess",
        [SANKI_AMBIGUOUS] = "more than one piece can make it",
    };
    return (size_t)legality < COUNT_OF(phrases) ? phrases[legality] : "";
}

const char *sanki_fate_name(enum sanki_fate fate)
{
    static const char *const codes[] = {
        [SANKI_PLY_SELECTED] = "selected",         [SANKI_PLY_ILLEGAL] = "illegal",
        [SANKI_PLY_NOT_A_MOVE] = "not_a_move",     [SANKI_PLY_DUPLICATE] = "duplicate",
        [SANKI_PLY_BEYOND_CAP] = "beyond_cap",     [SANKI_PLY_SUPERSEDED] = "superseded",
        [SANKI_PLY_BEFORE_START] = "before_start", [SANKI_PLY_AFTER_CUTOFF] = "after_cutoff",
        [SANKI_PLY_UNREACHED] = "unreached",
    };
    return (size_t)fate < COUNT_OF(codes) ? codes[fate] : "";
}
