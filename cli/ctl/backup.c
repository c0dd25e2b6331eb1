/* The copy is made here, not in the daemon, whose sandbox can write only its state directory. */
#include "storage/backup.h"

#include "cli/ctl/draft.h"
#include "cli/ctl/terminal.h"
#include "cli/ctl/words.h"
#include "config/key_file.h"
#include "storage/identities.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    KEY_FILE_MAX = 4096
};

struct backup {
    struct link link;
    char database[PATH_MAX + 16];
    int lock;     /* on the directory: while we hold it, no daemon starts */
    bool running; /* a daemon holds it instead */
    struct stat facts;
};

static bool find_database(struct backup *backup)
{
    struct link *link = &backup->link;
    char directory[PATH_MAX];
    link_state_dir(link, directory);
    snprintf(backup->database, sizeof backup->database, "%s/sankid.db", directory);
    if (access(backup->database, R_OK) != 0)
        return link_fail(link, errno == ENOENT ? EXIT_NOT_RUNNING : EXIT_ERROR,
                         "cannot read %s: %s; %s", backup->database, strerror(errno),
                         errno == ENOENT ? "sankid is not running there, and never has"
                                         : "run this as the daemon's user, or with sudo");
    backup->lock = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    backup->running = flock(backup->lock, LOCK_SH | LOCK_NB) != 0;
    return link->status == EXIT_FINE;
}

static bool copy_database(struct backup *backup, const char *path)
{
    struct draft draft;
    struct buffer error = {0};
    int file = draft_create(&draft, &backup->link, path);
    if (file < 0)
        return false;
    if (!store_backup(backup->database, draft.path, backup->running ? time(NULL) : 0, &error))
        link_fail(&backup->link, EXIT_ERROR, "%s", buffer_string(&error));
    buffer_finish(&error);
    fstat(file, &backup->facts);
    return draft_finish(&draft, &backup->link, file);
}

/* The database knows where its key was read from; that file may have changed since. */
static bool find_key(struct backup *backup, struct identity *identity)
{
    struct buffer error = {0};
    bool known = store_identity_of(backup->database, identity, &error);
    struct signer *signer = known ? key_file_read(identity->key_file, &error) : NULL;
    if (!known)
        link_fail(&backup->link, EXIT_ERROR, "cannot tell which key is in use. %s",
                  buffer_string(&error));
    else if (!signer || !id_equal(signer_pubkey(signer), &identity->pubkey))
        link_fail(&backup->link, EXIT_ERROR,
                  "the key in use, %s, is no longer in %s. A systemd credential is there only while"
                  " the service runs: copy the file that LoadCredential names",
                  nip19_npub(&identity->pubkey).text, identity->key_file);
    signer_destroy(signer);
    buffer_finish(&error);
    return backup->link.status == EXIT_FINE;
}

static bool copy_key(struct backup *backup, const char *path)
{
    struct identity identity;
    struct draft draft;
    int file = find_key(backup, &identity) ? draft_create(&draft, &backup->link, path) : -1;
    if (file < 0)
        return false;
    int key = open(identity.key_file, O_RDONLY | O_CLOEXEC);
    if (key < 0 || sendfile(file, key, NULL, KEY_FILE_MAX) <= 0)
        link_fail(&backup->link, EXIT_ERROR, "cannot write %s: %s", path, strerror(errno));
    if (key >= 0)
        close(key);
    return draft_finish(&draft, &backup->link, file);
}

static void report(const struct backup *backup, const char *path, const char *key_path)
{
    struct buffer json = {0};
    buffer_add_json_string(&json, text_of(path));
    if (backup->link.json)
        say(stdout, "{\"file\":%s,\"bytes\":%lld,\"running\":%s}", buffer_string(&json),
            (long long)backup->facts.st_size, backup->running ? "true" : "false");
    else
        say(stdout, "wrote %s to %s; the key is %s%s", spell_size(backup->facts.st_size).text, path,
            key_path ? "in " : "not in it", key_path ? key_path : "");
    buffer_finish(&json);
}

int verb_backup(const struct command *command)
{
    struct backup backup = {.link = link_of(command), .lock = -1};
    const char *key_path = NULL;
    const struct word_option options[] = {{"--key", &key_path, NULL}, {0}};
    const char *path = words_read(&backup.link, command, options, 1, 1) ? command->words[0] : "";
    if (strcmp(path, "-") == 0)
        link_fail(&backup.link, EXIT_USAGE, "a backup goes to a file, not to standard output");
    if (find_database(&backup) && copy_database(&backup, path)) {
        if (!key_path || copy_key(&backup, key_path))
            report(&backup, path, key_path);
        else
            unlink(path);
    }
    if (backup.lock >= 0)
        close(backup.lock);
    return link_finish(&backup.link);
}
