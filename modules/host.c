#include "modules/host.h"

#include "base/cores.h"
#include "base/log.h"
#include "base/sha256.h"
#include "base/time_text.h"
#include "modules/queue.h"
#include "modules/runner.h"
#include "validator/finding.h"
#include "validator/module.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct host {
    struct module module; /* first, so that each converts to the other */
    int code;
    atomic_bool stopping;
    struct runner runners[CORES_MAX];
    atomic_bool taken[CORES_MAX];
    struct module_queue *queue; /* NULL when calls wait */
};

static _Atomic uint64_t failures, disagreements;

struct module_counts rules_module_counts(void)
{
    return (struct module_counts){failures, disagreements};
}

static void report(const struct host *host, const struct kernel_query *query, const char *fault)
{
    struct id_hex module = id_hex(&host->module.digest);
    struct id_hex session = id_hex(&query->session);
    for (size_t i = 0; i < query->question_count; i++) {
        const struct question *question = &query->questions[i];
        if (question->answer == ANSWER_FAILED) {
            failures++;
            log_line(LOG_WARNING, "module %s failed on session %s: %s", module.text, session.text,
                     host->module.fault[0] ? host->module.fault
                     : fault[0]            ? fault
                                           : "its answer makes no sense");
            return;
        }
        if (question->native.status[0] && !claim_equal(&question->native, &question->verdict)) {
            disagreements++;
            log_line(LOG_ERR,
                     "module %s DISAGREES with the native kernel on session %s at %s: it gives %s, "
                     "the native kernel %s. The module wins; please report this",
                     module.text, session.text, time_text((int64_t)question->cutoff).text,
                     claim_text(&question->verdict).text, claim_text(&question->native).text);
        }
    }
}

static bool answer_now(void *context, struct kernel_query *query)
{
    struct host *host = context;
    size_t at = 0;
    while (atomic_exchange(&host->taken[at], true))
        at = (at + 1) % CORES_MAX;
    struct runner *runner = &host->runners[at];
    bool answered =
        module_answer(&host->module, (struct module_line){runner_call, runner}, query) &&
        !runner->starved && !host->stopping;
    if (answered && host->queue)
        report(host, query, runner->fault);
    host->taken[at] = false;
    return answered;
}

static bool answer_later(void *host, struct kernel_query *query)
{
    return module_queue_ask(((struct host *)host)->queue, query);
}

static void destroy(struct module *module)
{
    struct host *host = (struct host *)module;
    host->stopping = true;
    module_queue_destroy(host->queue);
    for (size_t i = 0; i < CORES_MAX; i++)
        runner_finish(&host->runners[i]);
    if (host->code >= 0)
        close(host->code);
    buffer_finish(&module->description.positions);
    free(host);
}

static bool describe(struct host *host)
{
    struct runner *runner = &host->runners[0];
    if (!module_describe(&host->module, (struct module_line){runner_call, runner})) {
        if (runner->fault[0])
            memcpy(host->module.fault, runner->fault, sizeof host->module.fault);
        runner_finish(runner);
    }
    return !runner->starved;
}

struct module *host_create(struct text code, const struct module_wakeup *wakeup)
{
    struct host *host = calloc(1, sizeof *host);
    if (!host)
        return NULL;
    host->module = (struct module){.digest = sha256(code.bytes, code.size),
                                   .answer = wakeup ? answer_later : answer_now,
                                   .destroy = destroy};
    host->code = memfd_create("module", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    for (size_t i = 0; i < CORES_MAX; i++)
        host->runners[i] = (struct runner){.code = host->code, .stopping = &host->stopping};
    if (host->code >= 0 && write(host->code, code.bytes, code.size) == (ssize_t)code.size &&
        fcntl(host->code, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK) == 0 &&
        describe(host) &&
        (!wakeup ||
         (host->queue = module_queue_create(answer_now, host, wakeup->call, wakeup->context))))
        return &host->module;
    destroy(&host->module);
    return NULL;
}
