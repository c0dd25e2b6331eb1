/* What the demo says to sankid, and what it makes of the answers. No sockets. */
#pragma once

#include "nostr/keys.h"
#include "tools/demo/dialogue.h"
#include "tools/games/games.h"

enum {
    DEMO_GAMES = 4
};

/* A Conclusion that was sent, and that sankid owes a word on. */
struct sent_conclusion {
    struct id id;
    struct generated about; /* its event and expectation are gone */
    bool honest;
    struct sanki_verdict verdict;
    bool answered;
};

struct conversation {
    struct games *games;
    struct verifier *verifier;
    struct event received;
    struct sent_conclusion claims[2 * DEMO_GAMES];
    size_t claim_count, answered_count;
    size_t sent, acknowledged;
    bool subscribing, subscribed, all_sent;
    bool failed; /* and the cause is printed */
};

/* Finish it even after a failure. */
bool conversation_init(struct conversation *conversation, const char *relay);
void conversation_finish(struct conversation *conversation);

struct talker conversation_talker(struct conversation *conversation);
