#include "modules/queue.h"

#include "base/clock.h"
#include "base/id_map.h"
#include "base/sha256.h"

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <sys/random.h>

enum {
    QUESTIONS_PER_TURN = 16,
    QUEUED_BYTES_MAX = 32 << 20, /* past it, a session only keeps its place, and asks again */
    FORGET_AFTER_MS = 5 * 60 * 1000,
    STARVED_PAUSE_MS = 200
};

/* One session's turn. */
struct job {
    struct kernel_query query;
    struct question questions[QUESTIONS_PER_TURN];
    struct id keys[QUESTIONS_PER_TURN];
    struct buffer game; /* what `query.play` points to */
    STAILQ_ENTRY(job) link;
};

struct known {
    struct id key;
    enum answer answer;
    struct claim verdict;
    struct chain chain; /* at this answer's cutoff, if it was wanted */
    int64_t used_ms;
    TAILQ_ENTRY(known) link;
};

struct module_queue {
    kernel_answer *answer;
    void *kernel;
    void (*wake)(void *context, const struct id *session);
    void *context;
    pthread_t thread;

    pthread_mutex_t lock;
    pthread_cond_t work;
    bool stopping;
    STAILQ_HEAD(, job) jobs;
    size_t queued_bytes;
    struct id_map waiting; /* the sessions that have a job */
    struct id_map by_key;
    TAILQ_HEAD(, known) answers; /* the longest unused first */
};

static int by_timing(const void *one, const void *other)
{
    const struct sanki_ply *a = one;
    const struct sanki_ply *b = other;
    return a->timing == b->timing  ? memcmp(a->id, b->id, sizeof a->id)
           : a->timing < b->timing ? -1
                                   : 1;
}

static struct job *job_create(const struct kernel_query *query)
{
    const struct sanki_session *from = &query->play;
    size_t size = from->ply_count * sizeof *from->plies +
                  from->period_count * sizeof *from->periods + from->position_size;
    for (size_t i = 0; i < from->ply_count; i++)
        size += from->plies[i].content_size;
    struct job *job = calloc(1, sizeof *job);
    char *at = job ? malloc(size) : NULL;
    if (!at) {
        free(job);
        return NULL;
    }
    job->game = (struct buffer){at, size, size, false};
    job->query = *query;
    job->query.questions = job->questions;
    job->query.question_count = 0;
    job->query.chain = (struct chain){0};
    struct sanki_ply *plies = (void *)at;
    struct sanki_session *play = &job->query.play;
    play->plies = plies;
    play->periods = (void *)(at += from->ply_count * sizeof *plies);
    play->position = at = mempcpy(at, from->periods, from->period_count * sizeof *from->periods);
    at = mempcpy(at, from->position, from->position_size);
    for (size_t i = 0; i < from->ply_count; at += plies[i++].content_size) {
        plies[i] = from->plies[i];
        plies[i].content = memcpy(at, plies[i].content, plies[i].content_size);
    }
    qsort(plies, from->ply_count, sizeof *plies, by_timing);
    return job;
}

static void job_destroy(struct job *job)
{
    buffer_finish(&job->game);
    buffer_finish(&job->query.chain.timings);
    free(job);
}

/* The chain at an earlier cutoff is a prefix. */
static void chain_copy(struct chain *copy, const struct chain *chain, uint64_t cutoff)
{
    size_t length = 0;
    while (length < chain_length(chain) && (uint64_t)chain_timing(chain, length) <= cutoff)
        length++;
    buffer_clear(&copy->timings);
    buffer_add(&copy->timings, chain->timings.bytes, length * sizeof(uint64_t));
    copy->ended = chain->ended && length == chain_length(chain);
}

static void forget(struct module_queue *queue, int64_t unused_since_ms)
{
    for (struct known *known;
         (known = TAILQ_FIRST(&queue->answers)) && known->used_ms < unused_since_ms;) {
        TAILQ_REMOVE(&queue->answers, known, link);
        id_map_remove(&queue->by_key, &known->key);
        buffer_finish(&known->chain.timings);
        free(known);
    }
}

/* An answer for which there is no memory is asked for again. */
static void remember(struct module_queue *queue, const struct job *job)
{
    int64_t now_ms = clock_now().monotonic_ms;
    forget(queue, now_ms - FORGET_AFTER_MS);
    for (size_t i = 0; i < job->query.question_count; i++) {
        const struct question *question = &job->questions[i];
        struct known *known = malloc(sizeof *known);
        if (!known)
            return;
        *known =
            (struct known){job->keys[i], question->answer, question->verdict, .used_ms = now_ms};
        chain_copy(&known->chain, &job->query.chain, question->cutoff);
        TAILQ_INSERT_TAIL(&queue->answers, known, link);
        if (!known->chain.timings.failed)
            (void)id_map_put(&queue->by_key, &known->key, (uintptr_t)known);
    }
}

static void *work(void *context)
{
    struct module_queue *queue = context;
    pthread_mutex_lock(&queue->lock);
    while (!queue->stopping) {
        struct job *job = STAILQ_FIRST(&queue->jobs);
        if (!job) {
            pthread_cond_wait(&queue->work, &queue->lock);
            continue;
        }
        STAILQ_REMOVE_HEAD(&queue->jobs, link);
        queue->queued_bytes -= job->game.size;
        pthread_mutex_unlock(&queue->lock);
        if (job->query.question_count > 0 && !queue->answer(queue->kernel, &job->query)) {
            job->query.question_count = 0;
            poll(NULL, 0, STARVED_PAUSE_MS);
        }
        pthread_mutex_lock(&queue->lock);
        remember(queue, job);
        id_map_remove(&queue->waiting, &job->query.session);
        pthread_mutex_unlock(&queue->lock);
        queue->wake(queue->context, &job->query.session);
        job_destroy(job);
        pthread_mutex_lock(&queue->lock);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

struct module_queue *module_queue_create(kernel_answer *answer, void *kernel,
                                         void (*wake)(void *context, const struct id *session),
                                         void *context)
{
    struct module_queue *queue = malloc(sizeof *queue);
    if (!queue)
        return NULL;
    *queue = (struct module_queue){answer,
                                   kernel,
                                   wake,
                                   context,
                                   .lock = PTHREAD_MUTEX_INITIALIZER,
                                   .work = PTHREAD_COND_INITIALIZER};
    STAILQ_INIT(&queue->jobs);
    TAILQ_INIT(&queue->answers);
    (void)!getrandom(&queue->waiting.seed, sizeof queue->waiting.seed, 0);
    queue->by_key.seed = queue->waiting.seed;
    if (pthread_create(&queue->thread, NULL, work, queue) == 0)
        return queue;
    free(queue);
    return NULL;
}

void module_queue_destroy(struct module_queue *queue)
{
    if (!queue)
        return;
    pthread_mutex_lock(&queue->lock);
    queue->stopping = true;
    pthread_cond_signal(&queue->work);
    pthread_mutex_unlock(&queue->lock);
    pthread_join(queue->thread, NULL);
    for (struct job *job; (job = STAILQ_FIRST(&queue->jobs)); job_destroy(job))
        STAILQ_REMOVE_HEAD(&queue->jobs, link);
    forget(queue, INT64_MAX);
    id_map_finish(&queue->waiting);
    id_map_finish(&queue->by_key);
    free(queue);
}

static struct id digest_add(struct id digest, const uint8_t id[32], uint64_t number)
{
    struct id parts[3] = {digest};
    memcpy(&parts[1], id, sizeof parts[1]);
    memcpy(&parts[2], &number, sizeof number);
    return sha256(parts, 2 * sizeof *parts + sizeof number);
}

/*
 * Answers from memory, and gives the job the first questions that are left. A key covers only the
 * Plies up to its cutoff, so that a player can't keep an answer from us by publishing more events.
 */
static void recall(struct module_queue *queue, struct kernel_query *query, struct job *job)
{
    const struct sanki_session *play = &job->query.play;
    struct id plies =
        digest_add((struct id){{query->wants_chain}}, query->session.bytes, play->start);
    int64_t now_ms = clock_now().monotonic_ms;
    const struct known *latest = NULL;
    for (size_t i = 0, next = 0; i < query->question_count; i++) {
        struct question *question = &query->questions[i];
        for (; next < play->ply_count && play->plies[next].timing <= question->cutoff; next++)
            plies = digest_add(plies, play->plies[next].id, play->plies[next].timing);
        struct id key =
            digest_add(plies, query->players[question->invoker].bytes, question->cutoff);
        struct known *known = (struct known *)(uintptr_t)id_map_get(&queue->by_key, &key);
        if (known) {
            question->answer = known->answer;
            question->verdict = known->verdict;
            latest = known->answer == ANSWER_GIVEN ? known : latest;
            known->used_ms = now_ms;
            TAILQ_REMOVE(&queue->answers, known, link);
            TAILQ_INSERT_TAIL(&queue->answers, known, link);
        } else if (job->query.question_count < QUESTIONS_PER_TURN) {
            job->keys[job->query.question_count] = key;
            job->questions[job->query.question_count++] = *question;
        }
    }
    if (latest && query->wants_chain)
        chain_copy(&query->chain, &latest->chain, UINT64_MAX);
}

bool module_queue_ask(struct module_queue *queue, struct kernel_query *query)
{
    struct job *job = job_create(query);
    if (!job)
        return false;
    pthread_mutex_lock(&queue->lock);
    recall(queue, query, job);
    bool needed = job->query.question_count > 0 && !id_map_get(&queue->waiting, &query->session);
    bool queued = needed && id_map_put(&queue->waiting, &query->session, 1);
    if (queued) {
        if (queue->queued_bytes >= QUEUED_BYTES_MAX) {
            buffer_finish(&job->game);
            job->query.question_count = 0;
        }
        queue->queued_bytes += job->game.size;
        STAILQ_INSERT_TAIL(&queue->jobs, job, link);
        pthread_cond_signal(&queue->work);
    }
    pthread_mutex_unlock(&queue->lock);
    if (!queued)
        job_destroy(job);
    return queued == needed && !query->chain.timings.failed;
}
