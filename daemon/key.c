#include "daemon/key.h"

#include "base/file.h"
#include "base/log.h"
#include "config/key_file.h"
#include "nostr/nip19.h"
#include "storage/events.h"
#include "storage/republication.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

/* Written under another name first, so that a crash leaves a whole key or none. */
static bool create_key(const char *directory, const char *path)
{
    char draft[PATH_MAX + 8];
    struct id secret;
    snprintf(draft, sizeof draft, "%s.new", path);
    unlink(draft);
    int file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool written = file >= 0 && getrandom(&secret, sizeof secret, 0) == sizeof secret &&
                   dprintf(file, "%s\n", id_hex(&secret).text) > 0;
    explicit_bzero(&secret, sizeof secret);
    return sync_and_close(file) && written && rename(draft, path) == 0 &&
           sync_and_close(open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

static void say_key_is_gone(const struct identity *last, const char *path, struct buffer *error)
{
    buffer_add_string(error, "the database's key is gone");
    if (last)
        buffer_printf(error, ": it signed as %s, with the key in %s",
                      nip19_npub(&last->pubkey).text, last->key_file);
    buffer_printf(error,
                  ". Restore that key from a backup to %s, or name it with key_file or"
                  " LoadCredential. To take a new identity instead, write a new key there"
                  " (`openssl rand -hex 32`), start sankid and run `sankictl republish`",
                  path);
}

struct signer *key_open(const struct config *config, struct store *store, struct identity *identity,
                        struct buffer *error)
{
    char usual[PATH_MAX];
    snprintf(usual, sizeof usual, "%s/key", config->state_dir);
    const char *path = config->key_file ? config->key_file : usual;
    struct identity last;
    bool known = store_identity(store, &last);
    bool absent = access(path, F_OK) != 0 && errno == ENOENT;
    if (absent && (known || store_last_event(store) > 0 || store_failed(store))) {
        say_key_is_gone(known ? &last : NULL, path, error);
        return NULL;
    }
    if (absent && !config->key_file) {
        if (!create_key(config->state_dir, path)) {
            buffer_printf(error, "cannot create the key %s: %s", path, strerror(errno));
            return NULL;
        }
        log_line(LOG_INFO, "created the key %s", path);
    }
    struct signer *signer = key_file_read(path, error);
    if (!signer)
        return NULL;

    *identity = (struct identity){*signer_pubkey(signer), .signs_all = !known || last.signs_all};
    if (!realpath(path, identity->key_file))
        snprintf(identity->key_file, sizeof identity->key_file, "%s", path);
    if (!known || id_equal(&last.pubkey, &identity->pubkey))
        return signer;
    /* A credential was dropped, and the key from before it was still lying here. */
    if (!config->key_file && strcmp(last.key_file, identity->key_file) != 0 &&
        store_has_used_key(store, &identity->pubkey)) {
        say_key_is_gone(&last, path, error);
        signer_destroy(signer);
        return NULL;
    }
    if (store_republication_left(store))
        store_begin_republication(store);
    identity->signs_all = store_counter(store, "published") == 0;
    log_line(LOG_WARNING, "the key has changed from %s%s", nip19_npub(&last.pubkey).text,
             identity->signs_all ? "" : ": `sankictl republish` signs the standing results again");
    return signer;
}
