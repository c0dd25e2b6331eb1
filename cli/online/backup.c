/* The copy is made here, not in the daemon, whose sandbox can write only its state directory. */
#include "cli/online/terminal.h"
#include "cli/online/words.h"
#include "storage/export.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static bool copy_database(struct link *link, const char *to)
{
    char socket[PATH_MAX];
    if (!realpath(buffer_string(&link->path), socket))
        return link_fail(link, EXIT_ERROR, "%s: %s", link->path.bytes, strerror(errno));
    struct buffer path = {0};
    struct buffer error = {0};
    buffer_printf(&path, "%s/sankid.db", dirname(socket));
    struct store *store = store_open(buffer_string(&path), STORE_READ, &error);
    if (!store)
        link_fail(link, EXIT_ERROR, "%s", buffer_string(&error));
    else if (!store_backup(store, to, time(NULL)))
        link_fail(link, EXIT_ERROR, "the backup failed: %s", store_error(store));
    store_close(store);
    buffer_finish(&path);
    buffer_finish(&error);
    return link->status == EXIT_FINE;
}

/* `draft` is spoilt. */
static bool put_in_place(char *draft, const char *path)
{
    if (rename(draft, path) != 0)
        return false;
    int directory = open(dirname(draft), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool synced = directory >= 0 && fsync(directory) == 0;
    if (directory >= 0)
        close(directory);
    return synced;
}

/* Under another name first, so that a file with this one is always a whole backup. */
static bool write_backup(struct link *link, const char *path, struct stat *facts)
{
    char draft[PATH_MAX + 16];
    if (lstat(path, facts) == 0)
        return link_fail(link, EXIT_ERROR, "%s exists already; name a new file", path);
    snprintf(draft, sizeof draft, "%s.part-XXXXXX", path);
    int file = mkstemp(draft);
    if (file < 0)
        return link_fail(link, EXIT_ERROR, "cannot write %s: %s", path, strerror(errno));
    close(file);
    if (!copy_database(link, draft)) {
        unlink(draft);
        return false;
    }
    return (put_in_place(draft, path) && stat(path, facts) == 0) ||
           link_fail(link, EXIT_ERROR, "cannot write %s: %s", path, strerror(errno));
}

int verb_backup(const struct invocation *invocation)
{
    struct link link = link_of(invocation);
    struct buffer json = {0};
    struct stat facts = {0};
    const char *path = words_read(&link, invocation, NULL, 1, 1) ? invocation->words[0] : "";
    if (strcmp(path, "-") == 0)
        link_fail(&link, EXIT_USAGE, "a backup goes to a file, not to standard output");
    link_begin(&link, "status");
    if (link_ask(&link) && write_backup(&link, path, &facts)) {
        buffer_add_json_string(&json, text_of(path));
        if (link.json)
            say(stdout, "{\"file\":%s,\"bytes\":%lld}", buffer_string(&json),
                (long long)facts.st_size);
        else
            say(stdout, "wrote %s to %s; the key is not in it", spell_size(facts.st_size).text,
                path);
    }
    buffer_finish(&json);
    return link_finish(&link);
}
