/* sankictl verify: judges every Conclusion in some dumps. */
#include "base/cores.h"
#include "cli/ctl/verbs.h"
#include "cli/ctl/verify_load.h"
#include "modules/directory.h"
#include "validator/judge.h"

#include <err.h>
#include <getopt.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

struct verification {
    struct dump *dump;
    struct damage *damage;
    struct library *library;
    bool json;
    bool ignore_damage;

    struct buffer *reports; /* one for each session */
    size_t session_count;
    atomic_size_t next_session;
    atomic_size_t states[STATE_COUNT];
    atomic_bool failed;
};

static void report(struct verification *run, const struct judgement *judgement, struct buffer *out)
{
    enum state state = state_of(judgement->reason);
    run->states[state]++;
    if (run->json)
        judgement_write(judgement, out);
    else
        buffer_printf(out, "%s %s (%s): %s", id_hex(&judgement->conclusion).text, state_name(state),
                      reason_name(judgement->reason), judgement->message);
    buffer_add_char(out, '\n');
}

static void *judge_sessions(void *context)
{
    struct verification *run = context;
    struct ruling ruling = {0};
    for (size_t i; !run->failed && (i = run->next_session++) < run->session_count;) {
        struct dump_view view = {run->dump, dump_session(run->dump, i)};
        struct archive archive = dump_view_archive(&view);
        bool judged = judge_session(&archive, run->library, view.session, &ruling);
        for (size_t j = 0; judged && j < ruling.count; j++)
            report(run, &ruling.judgements[j], &run->reports[i]);
        if (!judged || run->reports[i].failed)
            run->failed = true;
    }
    ruling_finish(&ruling);
    return NULL;
}

static bool judge_all(struct verification *run)
{
    while (dump_session(run->dump, run->session_count))
        run->session_count++;
    run->reports = calloc(run->session_count + 1, sizeof *run->reports);
    if (!run->reports)
        return false;
    pthread_t threads[CORES_MAX];
    size_t wanted = usable_cores();
    size_t started = 0;
    while (started + 1 < wanted && started + 1 < run->session_count &&
           pthread_create(&threads[started], NULL, judge_sessions, run) == 0)
        started++;
    judge_sessions(run);
    while (started > 0)
        pthread_join(threads[--started], NULL);
    for (size_t i = 0; i < run->session_count; i++) {
        if (!run->failed)
            fwrite(buffer_text(&run->reports[i]).bytes, 1, run->reports[i].size, stdout);
        buffer_finish(&run->reports[i]);
    }
    free(run->reports);
    return !run->failed;
}

static void summarise(struct verification *run, const struct dump_reader *reader)
{
    struct damage_counts counts = damage_counts(run->damage);
    printf("%" PRIu64 " events read, %" PRIu64 " refused, %" PRIu64 " damaged; Conclusions:",
           reader->events, counts.refused, counts.damaged);
    for (enum state state = STATE_VALID; state < STATE_COUNT; state++)
        printf("%s %zu %s", state == STATE_VALID ? "" : ",", (size_t)run->states[state],
               state_name(state));
    putchar('\n');
}

static void note_genuine(void *damage, const struct event *event, const struct delivery *delivery)
{
    (void)delivery;
    damage_note(damage, event);
}

static bool assess_damage(struct verification *run)
{
    struct dump *dump = run->dump;
    struct damage *damage = run->damage;
    if ((damage_has_suspects(damage) && !dump_visit_all(dump, note_genuine, damage)) ||
        !damage_assess(damage))
        return false;
    for (size_t i = 0; !run->ignore_damage && dump_session(dump, i); i++)
        if (damage_touches(damage, dump_session(dump, i)) &&
            !dump_doubt(dump, dump_session(dump, i)))
            return false;
    return true;
}

static int verify(struct verification *run, char *const *paths, size_t count)
{
    struct dump_reader reader = {
        .withheld = dump_withheld(run->dump), .damage = run->damage, .library = run->library};
    if (!verify_load(run->dump, &reader, paths, count))
        return EXIT_ERROR;
    if (!assess_damage(run) || !judge_all(run)) {
        warnx("out of memory or file descriptors");
        return EXIT_ERROR;
    }
    if (!run->json)
        summarise(run, &reader);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        warn("standard output");
        return EXIT_ERROR;
    }
    struct damage_counts counts = damage_counts(run->damage);
    if (counts.damaged > 0 && !run->ignore_damage) {
        warnx("a verdict that the damage could change is not final: repair the input, or pass "
              "--ignore-damage to judge what is left");
        return EXIT_ERROR;
    }
    if (reader.events == 0 && counts.refused + counts.damaged > 0)
        return EXIT_ERROR;
    return run->states[STATE_INVALID] > 0 ? EXIT_INVALID_CONCLUSION : EXIT_FINE;
}

static int options_read(struct verification *run, int count, char **words)
{
    static const struct option options[] = {{"ignore-damage", no_argument, NULL, 'i'},
                                            {"module", required_argument, NULL, 'm'},
                                            {"rules", required_argument, NULL, 'r'},
                                            {0}};
    struct buffer error = {0};
    optind = opterr = 0;
    for (int option; (option = getopt_long(count, words, "", options, NULL)) != -1;) {
        if (option == '?')
            return EXIT_USAGE;
        run->ignore_damage |= option == 'i';
        if ((option == 'm' && !rules_substitute(run->library, optarg, &error)) ||
            (option == 'r' && !rules_read_directory(run->library, optarg, NULL, &error))) {
            warnx("%s", buffer_string(&error));
            buffer_finish(&error);
            return EXIT_ERROR;
        }
    }
    return optind < count ? EXIT_FINE : EXIT_USAGE;
}

int verb_verify(const struct command *command)
{
    uint64_t seed = 0;
    (void)!getrandom(&seed, sizeof seed, 0);
    struct verification run = {.dump = dump_create(seed),
                               .damage = damage_create(),
                               .library = library_create(),
                               .json = command->json};
    /* The verb stands where getopt expects the program's name. */
    char **words = command->words - 1;
    int count = command->count + 1;
    int status = EXIT_ERROR;
    if (!run.dump || !run.damage || !run.library)
        warnx("out of memory");
    else if ((status = options_read(&run, count, words)) == EXIT_FINE)
        status = verify(&run, words + optind, (size_t)(count - optind));
    if (status == EXIT_USAGE)
        fputs("usage: sankictl [--json] verify [--module FILE] [--rules PATH] [--ignore-damage] "
              "FILE...\n",
              stderr);
    library_release(run.library);
    damage_destroy(run.damage);
    dump_destroy(run.dump);
    return status;
}
