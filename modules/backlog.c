#include "modules/backlog.h"

#include "base/id_map.h"
#include "modules/brief.h"

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <sys/random.h>

enum {
    STARVED_PAUSE_MS = 200
};

/* One session's business with the module. */
struct matter {
    struct id session;
    struct brief *answers; /* from its last turn, or NULL */
    struct brief *asked;   /* for its next turn; NULL if there was no room for the copy */
    bool busy;             /* queued or being heard; otherwise it is among the settled */
    TAILQ_ENTRY(matter) link;
};

TAILQ_HEAD(matters, matter);

struct backlog {
    struct module *module;
    struct listener listener;
    pthread_t threads[BACKLOG_THREADS];
    size_t thread_count;

    pthread_mutex_t lock;
    pthread_cond_t wake;
    bool stopping;
    struct id_map by_session;
    struct matters queue, settled; /* oldest first */
    size_t settled_count;
    size_t queued_bytes;
};

static void matter_destroy(struct backlog *backlog, struct matter *matter)
{
    id_map_remove(&backlog->by_session, &matter->session);
    brief_destroy(matter->answers);
    brief_destroy(matter->asked);
    free(matter);
}

static void matter_settle(struct backlog *backlog, struct matter *matter)
{
    matter->busy = false;
    TAILQ_INSERT_TAIL(&backlog->settled, matter, link);
    if (++backlog->settled_count <= BACKLOG_SESSIONS_KEPT)
        return;
    struct matter *oldest = TAILQ_FIRST(&backlog->settled);
    TAILQ_REMOVE(&backlog->settled, oldest, link);
    backlog->settled_count--;
    matter_destroy(backlog, oldest);
}

/* One turn, without the lock. False when it must be asked for again. */
static bool brief_hear(struct backlog *backlog, struct brief *brief)
{
    struct kernel_query *query = &brief->query;
    const struct listener *listener = &backlog->listener;
    char why[sizeof backlog->module->fault];
    /* Only what this turn answers is reported. */
    size_t failed_before = 0;
    for (size_t i = 0; i < query->question_count; i++) {
        failed_before += query->questions[i].answer == ANSWER_FAILED;
        if (query->questions[i].answer != ANSWER_NONE)
            query->questions[i].native.status[0] = '\0';
    }
    if (!pool_hear(backlog->module, query, BACKLOG_TURN_QUESTIONS, why)) {
        poll(NULL, 0, STARVED_PAUSE_MS);
        return false;
    }

    size_t failed = 0;
    for (size_t i = 0; i < query->question_count; i++) {
        const struct question *question = &query->questions[i];
        failed += question->answer == ANSWER_FAILED;
        if (question->answer == ANSWER_GIVEN && question->native.status[0] &&
            !claim_equal(&question->native, &question->verdict))
            listener->overruled(backlog->module, &query->session, question);
    }
    if (failed > failed_before)
        listener->failed(backlog->module, &query->session, why);
    return true;
}

static void *work(void *context)
{
    struct backlog *backlog = context;
    pthread_mutex_lock(&backlog->lock);
    while (!backlog->stopping) {
        struct matter *matter = TAILQ_FIRST(&backlog->queue);
        if (!matter) {
            pthread_cond_wait(&backlog->wake, &backlog->lock);
            continue;
        }
        struct brief *brief = matter->asked;
        struct id session = matter->session;
        TAILQ_REMOVE(&backlog->queue, matter, link);
        matter->asked = NULL;
        if (brief) {
            backlog->queued_bytes -= brief_size(brief);
            pthread_mutex_unlock(&backlog->lock);
            bool heard = brief_hear(backlog, brief);
            brief_shrink(brief);
            pthread_mutex_lock(&backlog->lock);
            brief_destroy(heard ? matter->answers : brief);
            matter->answers = heard ? brief : matter->answers;
        }
        matter_settle(backlog, matter);
        pthread_mutex_unlock(&backlog->lock);
        backlog->listener.answered(backlog->listener.context, &session);
        pthread_mutex_lock(&backlog->lock);
    }
    pthread_mutex_unlock(&backlog->lock);
    return NULL;
}

struct backlog *backlog_create(struct module *module, const struct listener *listener)
{
    struct backlog *backlog = malloc(sizeof *backlog);
    if (!backlog)
        return NULL;
    *backlog = (struct backlog){.module = module,
                                .listener = *listener,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .wake = PTHREAD_COND_INITIALIZER};
    TAILQ_INIT(&backlog->queue);
    TAILQ_INIT(&backlog->settled);
    (void)!getrandom(&backlog->by_session.seed, sizeof backlog->by_session.seed, 0);
    for (; backlog->thread_count < BACKLOG_THREADS; backlog->thread_count++) {
        if (pthread_create(&backlog->threads[backlog->thread_count], NULL, work, backlog) != 0) {
            backlog_destroy(backlog);
            return NULL;
        }
    }
    return backlog;
}

void backlog_destroy(struct backlog *backlog)
{
    if (!backlog)
        return;
    pthread_mutex_lock(&backlog->lock);
    backlog->stopping = true;
    pthread_cond_broadcast(&backlog->wake);
    pthread_mutex_unlock(&backlog->lock);
    for (size_t i = 0; i < backlog->thread_count; i++)
        pthread_join(backlog->threads[i], NULL);
    TAILQ_CONCAT(&backlog->settled, &backlog->queue, link);
    for (struct matter *matter = TAILQ_FIRST(&backlog->settled), *next; matter; matter = next) {
        next = TAILQ_NEXT(matter, link);
        matter_destroy(backlog, matter);
    }
    id_map_finish(&backlog->by_session);
    free(backlog);
}

static struct matter *matter_open(struct backlog *backlog, const struct id *session)
{
    struct matter *matter = calloc(1, sizeof *matter);
    if (matter && id_map_put(&backlog->by_session, session, (uintptr_t)matter)) {
        matter->session = *session;
        return matter;
    }
    free(matter);
    return NULL;
}

/* Takes the brief if there is room for it. */
static bool enqueue(struct backlog *backlog, struct matter *matter, struct brief **brief)
{
    if (matter) {
        TAILQ_REMOVE(&backlog->settled, matter, link);
        backlog->settled_count--;
    } else if (!(matter = matter_open(backlog, &(*brief)->query.session))) {
        return false;
    }
    if (backlog->queued_bytes < BACKLOG_BYTES_MAX) {
        backlog->queued_bytes += brief_size(*brief);
        matter->asked = *brief;
        *brief = NULL;
    }
    matter->busy = true;
    TAILQ_INSERT_TAIL(&backlog->queue, matter, link);
    pthread_cond_signal(&backlog->wake);
    return true;
}

static void chain_copy(struct chain *copy, const struct chain *chain)
{
    buffer_add(&copy->timings, chain->timings.bytes, chain->timings.size);
    copy->ended = chain->ended;
}

bool backlog_hear(struct backlog *backlog, struct kernel_query *query)
{
    struct brief *brief = brief_create(query);
    if (!brief)
        return false;
    pthread_mutex_lock(&backlog->lock);
    struct matter *matter =
        (struct matter *)(uintptr_t)id_map_get(&backlog->by_session, &query->session);
    const struct brief *answers = matter ? matter->answers : NULL;
    size_t open = brief_recall(brief, answers);
    memcpy(query->questions, brief->query.questions,
           query->question_count * sizeof *query->questions);
    if (answers && query->wants_chain) {
        chain_copy(&query->chain, &answers->query.chain);
        chain_copy(&brief->query.chain, &answers->query.chain);
    }
    bool heard = open == 0 || (matter && matter->busy) || enqueue(backlog, matter, &brief);
    pthread_mutex_unlock(&backlog->lock);
    brief_destroy(brief);
    return heard && !query->chain.timings.failed;
}
