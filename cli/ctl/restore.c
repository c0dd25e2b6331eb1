/* sankictl restore: puts a backup in the place of a stopped daemon's state, and keeps that aside.
 */
#include "base/file.h"
#include "cli/ctl/terminal.h"
#include "cli/ctl/words.h"
#include "config/key_file.h"
#include "storage/backup.h"
#include "storage/identities.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

enum {
    /* Any time will do that is not after the backup's last move. */
    LONG_AGO = 1
};

/* The new files are made in `aside`, and then change places with the old ones. */
struct restore {
    struct link link;
    char state_path[PATH_MAX], aside_path[PATH_MAX + 32];
    int state, aside;
    struct stat owner;
};

static bool fail(struct restore *restore, const char *verb, const char *path)
{
    return link_fail(&restore->link, EXIT_ERROR, "cannot %s %s: %s", verb, path, strerror(errno));
}

static bool take_state(struct restore *restore)
{
    link_state_dir(&restore->link, restore->state_path);
    const char *path = restore->state_path;
    restore->state = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (restore->state < 0 || fstat(restore->state, &restore->owner) != 0)
        return link_fail(&restore->link, EXIT_ERROR, "cannot open the state directory %s: %s; %s",
                         path, strerror(errno),
                         errno == ENOENT ? "start sankid once, and stop it"
                                         : "run this as the daemon's user, or with sudo");
    if (flock(restore->state, LOCK_EX | LOCK_NB) != 0)
        return link_fail(&restore->link, EXIT_ERROR, "sankid is running on %s: stop it first",
                         path);
    snprintf(restore->aside_path, sizeof restore->aside_path, "%s/replaced-XXXXXX", path);
    if (!mkdtemp(restore->aside_path))
        return fail(restore, "write", path);
    restore->aside = open(restore->aside_path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    return restore->aside >= 0 || fail(restore, "open", restore->aside_path);
}

static int create(struct restore *restore, const char *name)
{
    int file = openat(restore->aside, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0 || (geteuid() != restore->owner.st_uid &&
                     fchown(file, restore->owner.st_uid, restore->owner.st_gid) != 0))
        fail(restore, "write", restore->state_path);
    return file;
}

static bool finish(struct restore *restore, int file)
{
    return (sync_and_close(file) || fail(restore, "write", restore->state_path)) &&
           restore->link.status == EXIT_FINE;
}

/* A backup from release 0.1.0 does not say which key it was run with. */
static void check_key(struct restore *restore, const char *database, const char *key_path)
{
    struct buffer error = {0};
    struct identity identity;
    struct signer *signer = key_file_read(key_path, &error);
    if (!signer)
        link_fail(&restore->link, EXIT_ERROR, "%s", buffer_string(&error));
    else if (store_identity_of(database, &identity, &error) &&
             !id_equal(signer_pubkey(signer), &identity.pubkey))
        link_fail(&restore->link, EXIT_ERROR, "%s is not this backup's key, which is %s", key_path,
                  nip19_npub(&identity.pubkey).text);
    signer_destroy(signer);
    buffer_finish(&error);
}

static bool copy_database(struct restore *restore, const char *path, const char *key_path,
                          bool moving)
{
    char copy[PATH_MAX + 48];
    struct buffer error = {0};
    snprintf(copy, sizeof copy, "%s/sankid.db", restore->aside_path);
    int file = create(restore, "sankid.db");
    if (restore->link.status == EXIT_FINE &&
        !(store_check_backup(path, &error) &&
          store_backup(path, copy, moving ? 0 : LONG_AGO, &error)))
        link_fail(&restore->link, EXIT_ERROR, "%s", buffer_string(&error));
    else if (key_path)
        check_key(restore, copy, key_path);
    buffer_finish(&error);
    return finish(restore, file);
}

static bool copy_key(struct restore *restore, const char *path)
{
    int file = create(restore, "key");
    int key = open(path, O_RDONLY | O_CLOEXEC);
    if (key < 0 || sendfile(file, key, NULL, INT_MAX) <= 0)
        fail(restore, "copy", path);
    if (key >= 0)
        close(key);
    return finish(restore, file);
}

static bool put_aside(struct restore *restore, const char *name)
{
    return renameat(restore->state, name, restore->aside, name) == 0 || errno == ENOENT ||
           fail(restore, "move", name);
}

static bool put_in_place(struct restore *restore, const char *name)
{
    return renameat2(restore->aside, name, restore->state, name, RENAME_EXCHANGE) == 0 ||
           (errno == ENOENT && renameat(restore->aside, name, restore->state, name) == 0) ||
           fail(restore, "replace", name);
}

/*
 * SQLite would apply the old log to the new database. sankid.alive tells the daemon how far it had
 * got, but on a new machine it is another daemon's.
 */
static bool change_places(struct restore *restore, bool with_key, bool moving)
{
    return put_aside(restore, "sankid.db-wal") && put_aside(restore, "sankid.db-shm") &&
           put_in_place(restore, "sankid.db") && (!with_key || put_in_place(restore, "key")) &&
           (!moving || put_aside(restore, "sankid.alive")) &&
           (fsync(restore->state) == 0 || fail(restore, "write", restore->state_path));
}

static void report(const struct restore *restore, bool with_key)
{
    struct buffer json = {0};
    buffer_add_json_string(&json, text_of(restore->aside_path));
    if (restore->link.json)
        say(stdout, "{\"replaced\":%s}", buffer_string(&json));
    else
        say(stdout, "restored the database%s; what was replaced is in %s",
            with_key ? " and the key" : ", but not the key", restore->aside_path);
    buffer_finish(&json);
}

static void restore_from(struct restore *restore, const char *path, const char *key_path,
                         bool moving)
{
    if (!copy_database(restore, path, key_path, moving) ||
        (key_path && !copy_key(restore, key_path))) {
        unlinkat(restore->aside, "sankid.db", 0);
        unlinkat(restore->aside, "key", 0);
        rmdir(restore->aside_path);
    } else if (change_places(restore, key_path, moving)) {
        report(restore, key_path);
    }
}

int verb_restore(const struct command *command)
{
    struct restore restore = {.link = link_of(command), .state = -1, .aside = -1};
    const char *key_path = NULL;
    bool moving = false;
    const struct word_option options[] = {
        {"--key", &key_path, NULL}, {"--moving", NULL, &moving}, {0}};
    words_read(&restore.link, command, options, 1, 1);
    if (restore.link.status == EXIT_FINE && take_state(&restore))
        restore_from(&restore, command->words[0], key_path, moving);
    if (restore.aside >= 0)
        close(restore.aside);
    if (restore.state >= 0)
        close(restore.state);
    return link_finish(&restore.link);
}
