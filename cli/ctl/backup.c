/* The copy is made here, not in the daemon, whose sandbox can write only its state directory. */
#include "cli/ctl/draft.h"
#include "cli/ctl/terminal.h"
#include "cli/ctl/words.h"
#include "storage/export.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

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

static bool write_backup(struct link *link, const char *path, struct stat *facts)
{
    struct draft draft;
    int file = draft_create(&draft, link, path);
    if (file < 0)
        return false;
    if (copy_database(link, draft.path))
        fstat(file, facts);
    return draft_finish(&draft, link, file);
}

int verb_backup(const struct command *command)
{
    struct link link = link_of(command);
    struct buffer json = {0};
    struct stat facts = {0};
    const char *path = words_read(&link, command, NULL, 1, 1) ? command->words[0] : "";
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
