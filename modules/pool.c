#include "modules/pool.h"

#include "base/sha256.h"
#include "modules/backlog.h"
#include "modules/runner.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct seat {
    struct runner runner;
    struct seat *next;
};

struct pool {
    struct module module; /* first, so that each converts to the other */
    int code;
    atomic_bool stopping;
    pthread_mutex_t lock;
    struct seat *idle;
    struct backlog *backlog; /* NULL when calls wait */
};

static struct seat *seat_take(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    struct seat *seat = pool->idle;
    if (seat)
        pool->idle = seat->next;
    pthread_mutex_unlock(&pool->lock);
    if (!seat && (seat = calloc(1, sizeof *seat)))
        seat->runner = (struct runner){.code = pool->code, .stopping = &pool->stopping};
    return seat;
}

static void seat_return(struct pool *pool, struct seat *seat)
{
    pthread_mutex_lock(&pool->lock);
    seat->next = pool->idle;
    pool->idle = seat;
    pthread_mutex_unlock(&pool->lock);
}

bool pool_hear(struct module *module, struct kernel_query *query, size_t limit, char why[200])
{
    struct pool *pool = (struct pool *)module;
    struct seat *seat = seat_take(pool);
    if (!seat)
        return false;
    bool heard =
        module_answer(module, (struct module_line){runner_call, &seat->runner}, query, limit);
    snprintf(why, sizeof seat->runner.fault, "%s",
             module->fault[0]        ? module->fault
             : seat->runner.fault[0] ? seat->runner.fault
                                     : "its answer makes no sense");
    heard &= !seat->runner.starved && !pool->stopping;
    seat_return(pool, seat);
    return heard;
}

static bool hear_module(void *module, struct kernel_query *query)
{
    struct pool *pool = module;
    char why[sizeof pool->module.fault];
    return pool->backlog ? backlog_hear(pool->backlog, query)
                         : pool_hear(module, query, SIZE_MAX, why);
}

static void pool_destroy(struct module *module)
{
    struct pool *pool = (struct pool *)module;
    pool->stopping = true;
    backlog_destroy(pool->backlog);
    while (pool->idle) {
        struct seat *seat = pool->idle;
        pool->idle = seat->next;
        runner_finish(&seat->runner);
        free(seat);
    }
    if (pool->code >= 0)
        close(pool->code);
    buffer_finish(&module->description.positions);
    free(pool);
}

static bool pool_describe(struct pool *pool)
{
    struct seat *seat = seat_take(pool);
    if (!seat)
        return false;
    if (!module_describe(&pool->module, (struct module_line){runner_call, &seat->runner})) {
        if (seat->runner.fault[0])
            memcpy(pool->module.fault, seat->runner.fault, sizeof pool->module.fault);
        runner_finish(&seat->runner);
    }
    bool starved = seat->runner.starved;
    seat_return(pool, seat);
    return !starved;
}

struct module *pool_create(struct text code, const struct listener *listener)
{
    struct pool *pool = malloc(sizeof *pool);
    if (!pool)
        return NULL;
    *pool = (struct pool){.module = {.digest = sha256(code.bytes, code.size),
                                     .answer = hear_module,
                                     .destroy = pool_destroy},
                          .code = memfd_create("module", MFD_CLOEXEC | MFD_ALLOW_SEALING),
                          .lock = PTHREAD_MUTEX_INITIALIZER};
    if (pool->code >= 0 && write(pool->code, code.bytes, code.size) == (ssize_t)code.size &&
        fcntl(pool->code, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK) == 0 &&
        pool_describe(pool) &&
        (!listener || (pool->backlog = backlog_create(&pool->module, listener))))
        return &pool->module;
    pool_destroy(&pool->module);
    return NULL;
}
