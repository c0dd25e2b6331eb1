/* sankictl verify: judges every Conclusion in some dumps. */
#include "base/cores.h"
#include "cli/ctl/verbs.h"
#include "cli/ctl/verify_load.h"
#include "modules/directory.h"
#include "validator/judge.h"

#include <err.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

struct bench {
    struct dump *dump;
    struct archive archive;
    struct library *library;
    bool json;
    bool ignore_damage;

    struct buffer *reports; /* one for each session */
    size_t session_count;
    atomic_size_t next_session;
    atomic_size_t states[STATE_COUNT];
    atomic_bool failed;
};

static void report(struct bench *bench, const struct judgement *judgement, struct buffer *out)
{
    enum state state = state_of(judgement->reason);
    bench->states[state]++;
    if (bench->json)
        judgement_write(judgement, out);
    else
        buffer_printf(out, "%s %s (%s): %s", id_hex(&judgement->conclusion).text, state_name(state),
                      reason_name(judgement->reason), judgement->message);
    buffer_add_char(out, '\n');
}

static void *judge_sessions(void *context)
{
    struct bench *bench = context;
    struct ruling ruling = {0};
    for (size_t i; !bench->failed && (i = bench->next_session++) < bench->session_count;) {
        bool judged =
            judge_session(&bench->archive, bench->library, dump_session(bench->dump, i), &ruling);
        for (size_t j = 0; judged && j < ruling.count; j++)
            report(bench, &ruling.judgements[j], &bench->reports[i]);
        if (!judged || bench->reports[i].failed)
            bench->failed = true;
    }
    ruling_finish(&ruling);
    return NULL;
}

static bool judge_all(struct bench *bench)
{
    while (dump_session(bench->dump, bench->session_count))
        bench->session_count++;
    bench->reports = calloc(bench->session_count + 1, sizeof *bench->reports);
    if (!bench->reports)
        return false;
    pthread_t threads[CORES_MAX];
    size_t wanted = usable_cores();
    size_t started = 0;
    while (started + 1 < wanted && started + 1 < bench->session_count &&
           pthread_create(&threads[started], NULL, judge_sessions, bench) == 0)
        started++;
    judge_sessions(bench);
    while (started > 0)
        pthread_join(threads[--started], NULL);
    for (size_t i = 0; i < bench->session_count; i++) {
        if (!bench->failed)
            fwrite(buffer_text(&bench->reports[i]).bytes, 1, bench->reports[i].size, stdout);
        buffer_finish(&bench->reports[i]);
    }
    free(bench->reports);
    return !bench->failed;
}

static void summarise(struct bench *bench, const struct dump_reader *reader)
{
    printf("%" PRIu64 " events read, %" PRIu64 " refused, %" PRIu64 " damaged; Conclusions:",
           reader->events, reader->refused, reader->damaged);
    for (enum state state = STATE_VALID; state < STATE_COUNT; state++)
        printf("%s %zu %s", state == STATE_VALID ? "" : ",", (size_t)bench->states[state],
               state_name(state));
    putchar('\n');
}

static int verify(struct bench *bench, char *const *paths, size_t count)
{
    struct dump_reader reader;
    if (!verify_load(bench->dump, &reader, paths, count))
        return EXIT_ERROR;
    bool holed = reader.damaged > 0 && !bench->ignore_damage;
    if (holed)
        dump_doubt(bench->dump, "the damaged input to be repaired, as it may hold evidence");
    bench->archive = dump_archive(bench->dump);
    if (!judge_all(bench)) {
        warnx("out of memory or file descriptors");
        return EXIT_ERROR;
    }
    if (!bench->json)
        summarise(bench, &reader);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        warn("standard output");
        return EXIT_ERROR;
    }
    if (holed) {
        warnx("no verdict is final while the input is damaged: repair it, or pass --ignore-damage "
              "to judge what is left");
        return EXIT_ERROR;
    }
    if (reader.events == 0 && reader.refused + reader.damaged > 0)
        return EXIT_ERROR;
    return bench->states[STATE_INVALID] > 0 ? EXIT_INVALID_CONCLUSION : EXIT_FINE;
}

/* Applies the options, and moves the files to the front of the words. */
static int options_read(struct bench *bench, const struct command *command, size_t *files)
{
    char **words = command->words;
    struct buffer error = {0};
    bool options = true;
    for (int i = 0; i < command->count; i++) {
        const char *value = i + 1 < command->count ? words[i + 1] : NULL;
        bool loaded = true;
        if (!options || words[i][0] != '-' || words[i][1] == '\0') {
            words[(*files)++] = words[i];
        } else if (strcmp(words[i], "--") == 0) {
            options = false;
        } else if (strcmp(words[i], "--ignore-damage") == 0) {
            bench->ignore_damage = true;
        } else if (strcmp(words[i], "--module") == 0 && value) {
            loaded = rules_substitute(bench->library, words[++i], &error);
        } else if (strcmp(words[i], "--rules") == 0 && value) {
            loaded = rules_read_directory(bench->library, words[++i], NULL, &error);
        } else {
            return EXIT_USAGE;
        }
        if (!loaded) {
            warnx("%s", buffer_string(&error));
            buffer_finish(&error);
            return EXIT_ERROR;
        }
    }
    return *files > 0 ? EXIT_FINE : EXIT_USAGE;
}

int verb_verify(const struct command *command)
{
    uint64_t seed = 0;
    (void)!getrandom(&seed, sizeof seed, 0);
    struct bench bench = {
        .dump = dump_create(seed), .library = library_create(), .json = command->json};
    size_t files = 0;
    int status = EXIT_ERROR;
    if (!bench.dump || !bench.library)
        warnx("out of memory");
    else if ((status = options_read(&bench, command, &files)) == EXIT_FINE)
        status = verify(&bench, command->words, files);
    if (status == EXIT_USAGE)
        fputs("usage: sankictl [--json] verify [--module FILE] [--rules PATH] [--ignore-damage] "
              "FILE...\n",
              stderr);
    library_release(bench.library);
    dump_destroy(bench.dump);
    return status;
}
