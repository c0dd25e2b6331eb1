#include "cli/ctl/draft.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The draft, and the files that SQLite may put beside it. */
static const char *const suffixes[] = {"", "-journal", "-wal", "-shm"};
static char unfinished[COUNT_OF(suffixes)][PATH_MAX + 16];

static void remove_unfinished(void)
{
    for (size_t i = 0; i < COUNT_OF(unfinished); i++)
        unlink(unfinished[i]);
}

static void on_signal(int signal)
{
    remove_unfinished();
    raise(signal);
}

static int create_guarded(char *path)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU};
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = (int)SA_RESETHAND};
    struct sigaction old;
    sigset_t before;
    sigfillset(&action.sa_mask);
    sigprocmask(SIG_BLOCK, &action.sa_mask, &before);
    int file = mkstemp(path);
    for (size_t i = 0; file >= 0 && i < COUNT_OF(suffixes); i++)
        snprintf(unfinished[i], sizeof unfinished[i], "%s%s", path, suffixes[i]);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (sigaction(signals[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    signal(SIGXFSZ, SIG_IGN);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return file;
}

static void fail(const struct draft *draft, struct link *link)
{
    link_fail(link, EXIT_ERROR, "cannot write %s: %s", draft->final_path, strerror(errno));
}

int draft_create(struct draft *draft, struct link *link, const char *final_path)
{
    struct stat facts;
    draft->final_path = final_path;
    if (lstat(final_path, &facts) == 0) {
        link_fail(link, EXIT_ERROR, "%s exists already; name a new file", final_path);
        return -1;
    }
    snprintf(draft->path, sizeof draft->path, "%s.part-XXXXXX", final_path);
    int file = create_guarded(draft->path);
    if (file < 0)
        fail(draft, link);
    return file;
}

bool draft_finish(struct draft *draft, struct link *link, int file)
{
    if (!sync_and_close(file) ||
        (link->status == EXIT_FINE && rename(draft->path, draft->final_path) != 0))
        fail(draft, link);
    if (link->status != EXIT_FINE)
        remove_unfinished();
    else if (!sync_and_close(open(dirname(draft->path), O_RDONLY | O_DIRECTORY | O_CLOEXEC)))
        fail(draft, link);
    return link->status == EXIT_FINE;
}
