/* An ABI request, read in one pass. A member's name fixes its type, whatever the operation. */
#pragma once

#include "base/buffer.h"
#include "kernel/sanki.h"

enum {
    CLAIM_MAX = 32 /* letters in a claimed status */
};

enum member {
    MEMBER_OP,
    MEMBER_POSITION,
    MEMBER_MOVE,
    MEMBER_SESSION,
    MEMBER_PLIES,
    MEMBER_ATTESTATIONS,
    MEMBER_CUTOFF,
    MEMBER_INVOKER,
    MEMBER_CONCLUSION,
    MEMBER_CONCLUSIONS,
    MEMBER_VARIANT,
    MEMBER_BOUNDARY,
    MEMBER_CAP,
    MEMBER_CANDIDATES,
    MEMBER_ANCHOR,
    MEMBER_TIMING,
    MEMBER_START,
    MEMBER_TIMINGS,
    MEMBER_TIME_CONTROL,
    MEMBER_CLOCK,
    MEMBER_ELAPSED
};

struct optional_id {
    struct id id;
    bool present;
};

struct abi_session {
    struct id id;
    struct id players[2];
    struct optional_id timestamper;
    struct buffer periods; /* of struct sanki_period */
    struct text position;
    uint64_t start;
};

struct abi_event {
    struct id id, signer;
    struct id subject; /* the session, or what an attestation attests */
    uint64_t created_at;
};

struct abi_ply {
    struct abi_event event;
    struct text content;
    uint32_t step;
    bool draw;
};

struct abi_conclusion {
    struct abi_event event;
    struct text status;
    uint32_t result[2];
};

struct abi_candidate {
    struct text id;
    uint64_t created_at;
    bool legal;
};

struct abi_request {
    uint32_t members; /* a bit for each that is present */
    struct text op, position, move, variant;
    struct abi_session session;
    struct abi_conclusion conclusion;
    struct sanki_clock clock;
    enum sanki_seat invoker;
    uint64_t cutoff, boundary, anchor, timing, start, elapsed;
    uint32_t cap;
    struct buffer plies, attestations, conclusions, candidates, timings, periods; /* arrays */
    struct buffer strings; /* those that had escapes */

    /*
     * What is wrong, or NULL. The reference looks at the shape and the session's terms, then at the
     * session's position, and only then at the other values.
     */
    const char *fault, *late_fault;
    const char *fault_member;
    bool out_of_memory;
};

/* Always fills `request`, which borrows the text and must be finished. */
void request_read(struct abi_request *request, struct text text);
void request_finish(struct abi_request *request);
