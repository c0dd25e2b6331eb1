/* What the judgement asks of a kernel, native or module, about one session. */
#pragma once

#include "kernel/sanki.h"
#include "validator/judgement.h"

enum answer {
    ANSWER_NONE, /* a module has yet to give it */
    ANSWER_GIVEN,
    ANSWER_FAILED
};

struct question {
    uint64_t cutoff; /* not before t0 */
    enum sanki_seat invoker;
    struct claim native; /* for a module that confirms: what the native kernel gave */
    enum answer answer;
    struct claim verdict;
};

/* The canonical chain at the last cutoff. The chain at an earlier one is a prefix of it. */
struct chain {
    struct buffer timings; /* a uint64_t for each half-move */
    bool ended;            /* by itself, at its last half-move */
};

static inline size_t chain_length(const struct chain *chain)
{
    return chain->timings.size / sizeof(uint64_t);
}

static inline int64_t chain_timing(const struct chain *chain, size_t slot)
{
    return (int64_t)((const uint64_t *)chain->timings.bytes)[slot];
}

static inline size_t chain_length_at(const struct chain *chain, int64_t cutoff)
{
    size_t length = 0;
    while (length < chain_length(chain) && chain_timing(chain, length) <= cutoff)
        length++;
    return length;
}

struct kernel_query {
    struct id session;
    struct id players[2];
    struct sanki_session play;
    struct question *questions; /* at least one; all different, and in order of cutoff */
    size_t question_count;
    bool wants_chain;
    struct chain chain; /* if wanted, and some answer is given */
};

/* Answers the questions that it can. False when out of memory. */
typedef bool kernel_answer(void *kernel, struct kernel_query *query);

/* `kernel` is a `const struct sanki_rules *`. One replay answers every question. */
bool answer_natively(void *kernel, struct kernel_query *query);

struct claim claim_of(struct sanki_verdict verdict);
