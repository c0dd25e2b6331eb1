/* What the parts of one follower share. Private to the state machine. */
#pragma once

#include "base/dice.h"
#include "daemon/follow/audit.h"
#include "daemon/follow/bounds.h"
#include "daemon/follow/follower.h"
#include "daemon/follow/query.h"
#include "daemon/follow/relay_clock.h"
#include "storage/outbox_delivery.h"
#include "validator/judge.h"

#define NEVER INT64_MAX

/* How the relay may be asked, as it says or has shown. Learnt anew at each NIP-11 reading. */
struct terms {
    uint64_t page_limit;
    size_t values_max, batches;
    unsigned difficulty;
    size_t largest_page;
    enum {
        NIP77_UNLISTED,
        NIP77_LISTED,
        NIP77_WORKS,
        NIP77_ABSENT
    } nip77;
};

/* meeting.c reads NIP-11. */
struct meeting {
    bool done;       /* on this connection, so that following may begin */
    bool advertised; /* when last read, it made the relay a clock or a keeper of evidence */
    bool ever, keeps_evidence;
    int64_t failing_since;
    bool asking;
    int64_t asked_ms, due_ms;
    unsigned failures;
};

/* live.c keeps the subscription that never ends, and the watch that rests on it. */
struct live {
    enum {
        LIVE_CLOSED,
        LIVE_OPENING,
        LIVE_OPEN
    } state;
    char name[24];
    int64_t asked_at, opened_ms, due_ms, answer_by;
    unsigned failures;
    struct span watch;
    int64_t reported_until;
    int64_t pushed_at; /* when it last showed life */
    bool delivered, with_deletions;
    struct audit audit;
};

/* sweeps.c reads every kind, from now back to `floor`. */
struct sweep {
    bool running, cut;
    int64_t begun_at;
    uint64_t floor; /* 0 for the whole history */
    unsigned group;
    uint64_t until;
    unsigned failures;
    int64_t retry_ms;
    struct query query;
};

struct sweeps {
    struct sweep deep; /* the history, or what came while we were away; survives a restart */
    struct sweep recent;
    int64_t position;       /* the two will have fetched all that the relay held by then; or -1 */
    uint64_t timestampers;  /* a digest of those whose attestations that covers */
    bool all_attestations;  /* the deep sweep ignores its floor for them */
    bool planned;           /* for this connection */
    size_t unstored;        /* items in flight since before the deep sweep ended */
    bool proving;           /* the history's report is on its way */
    unsigned interruptions; /* connections in a row that broke during a page */
    int64_t recent_ms;
};

/* inquirer.c asks about sessions, a batch at a time. */
struct batch {
    enum {
        BATCH_FREE,
        BATCH_EVIDENCE,
        BATCH_ATTESTATIONS,
        BATCH_DELETIONS,
        BATCH_AUDIT,
        BATCH_REPORTED
    } state;
    struct inquiry *inquiries;
    size_t count;
    bool fresh, attested, deletions_listed;
    int64_t begun_at, ended_at;
    struct buffer returned;
    struct query query;
};

struct inquirer {
    struct batch batches[INQUIRY_BATCHES];
    struct id_map busy;   /* sessions in a batch */
    struct id_map widths; /* the largest batch for a session that was in one that failed */
    bool stale;           /* the store must be read again */
    int64_t next_due, rest_ms;
    unsigned failures;
};

/* sender.c empties the outbox, and reissue.c signs again what the relay won't take as it is. */
struct flight {
    enum {
        FLIGHT_FREE,
        FLIGHT_SENT,
        FLIGHT_STALE,   /* to be given a new date, unless the relay has it after all */
        FLIGHT_UNMINED, /* to be given proof of work */
        FLIGHT_RECORDING
    } state;
    struct outbox_turn turn;
    struct id id;
    uint64_t created_at;
    unsigned work; /* the difficulty that it commits to */
    uint64_t order;
    int64_t answer_by;
};

struct sender {
    struct flight flights[DELIVERIES_IN_FLIGHT];
    uint64_t flights_begun, slowed_at; /* in flight.order */
    bool stale;
    int64_t next_due; /* on our wall clock */
    int64_t send_ms, interval;
    unsigned difficulty; /* that refusals have asked for */

    struct flight *reissuing;
    bool mining;
    struct query query;
    struct event draft;
};

struct follower {
    struct follower_hooks hooks;
    struct store *store;
    const struct signer *signer;
    int64_t relay;
    struct relay_url url, public_url;
    struct buffer timestampers; /* a pool with one slice */
    struct dice dice;

    struct moment now;
    int64_t due_ms; /* of the next tick */
    bool ticking;

    enum {
        LINK_DOWN,
        LINK_CONNECTING,
        LINK_UP,
        LINK_STOPPED
    } link;
    int64_t link_ms; /* when it came into that state */
    int64_t connect_ms, connections;
    unsigned connect_failures;
    bool broken; /* a message could not be sent */
    char last_error[200];
    int64_t complained_ms;

    int64_t ping_ms, pinged_at, pong_by;
    bool pinging, pinged_since_pause;

    size_t items_in_flight, bytes_in_flight;
    bool paused, backlogged, keeps_evidence;
    int64_t read_to;
    int64_t paused_ms; /* in all */

    char challenge[CHALLENGE_MAX + 1];
    struct id auth_id;
    bool auth_by_url;

    uint64_t subscriptions;
    int64_t queries_from;
    unsigned query_refusals;

    struct relay_clock clock;
    struct terms terms;
    struct meeting meeting;
    struct live live;
    struct sweeps sweeps;
    struct inquirer inquirer;
    struct sender sender;

    struct event event; /* the one just read, or being sent */
    struct buffer out;
};

/* follower.c */

enum {
    QUERY_COUNT = INQUIRY_BATCHES + 3
};

struct query *follower_query(struct follower *follower, size_t index);

/* Ends what the sweeps, the inquirer and the sender were doing on this connection. */
void follower_close_parts(struct follower *follower);

/* connection.c */
void connection_tick(struct follower *follower);
void connection_hear(struct follower *follower);

/* timers.c */
void follower_set_time(struct follower *follower, struct moment now);

/* Seconds on the relay's clock. */
int64_t follower_time(const struct follower *follower);
uint64_t follower_random(struct follower *follower);

/* `least`, doubled for each failure up to `most`, less up to half by chance. */
int64_t follower_backoff(struct follower *follower, uint64_t failures, int64_t least, int64_t most);
int64_t follower_retry_at(struct follower *follower, unsigned failures);

/* Asks for a tick by then; follower_reached does so unless that time has come. */
void follower_due(struct follower *follower, int64_t monotonic_ms);
bool follower_reached(struct follower *follower, int64_t monotonic_ms);

/* The same for deadlines, which are on a clock that stands while we are not reading. */
int64_t follower_attentive_ms(const struct follower *follower);
void follower_expect(struct follower *follower, int64_t deadline);
bool follower_overdue(struct follower *follower, int64_t deadline);

/* traffic.c */

/* Starts a message, up to the comma after its verb. follower_send closes it. */
struct buffer *follower_begin_message(struct follower *follower, const char *verb);
void follower_send(struct follower *follower);
void follower_send_close(struct follower *follower, const char *verb, const char *name);

/* False when `item` is NULL. A `done` of its own must call follower_release. */
bool follower_submit(struct follower *follower, struct item *item);
void follower_release(struct item *item);
bool follower_has_room(const struct follower *follower);

enum intake {
    INTAKE_SOUND,
    INTAKE_REFUSED,
    INTAKE_LOST /* out of memory */
};

/* Submits the event of a RELAY_EVENT, or the refusal of any other message. */
enum intake follower_take(struct follower *follower, const struct relay_message *message,
                          int64_t asked_at);

/* For the status and the log. `said` is the relay's own text. */
void follower_complain(struct follower *follower, const char *what, struct text said);

/* auth.c */
void auth_challenge(struct follower *follower, const struct relay_message *message);
bool auth_take_ok(struct follower *follower, const struct id *id,
                  const struct relay_message *message);

/* meeting.c */
void meeting_tick(struct follower *follower);
void meeting_take(struct follower *follower, const struct description *description);

/* Whether we know the relay's clock well enough to date a proof by it. */
bool meeting_is_current(const struct follower *follower);

/* live.c */
void live_tick(struct follower *follower);
void live_receive(struct follower *follower, const struct relay_message *message);
void live_doubt(struct follower *follower, const struct relay_message *message);
void live_close(struct follower *follower);

/* Everything that the relay pushed before that time has been read. */
void live_confirm(struct follower *follower, int64_t time);
void live_report(struct follower *follower);

/* A query found it. */
void live_audit(struct follower *follower, const struct event *event);

/* sweeps.c */
void sweeps_load(struct follower *follower, const char *position);
void sweeps_tick(struct follower *follower);
void sweeps_close(struct follower *follower);

/* The sweep under way is about to answer every inquiry that was due by then; or -1. */
int64_t sweeps_will_prove(const struct follower *follower);

/* inquirer.c */
void inquirer_tick(struct follower *follower);
void inquirer_close(struct follower *follower);

/* sender.c */
void sender_tick(struct follower *follower);
void sender_take_ok(struct follower *follower, const struct id *id,
                    const struct relay_message *message);
void sender_close(struct follower *follower);

/* The proof of work to give each event; 0 also when the relay wants more than we will do. */
unsigned sender_difficulty(const struct follower *follower);

/* Has the store told, and frees the flight once it knows. */
void sender_record(struct follower *follower, struct flight *flight, enum outbox_fate end);

/* reissue.c */
void reissue_tick(struct follower *follower);
void reissue_close(struct follower *follower);
