#include "daemon/state_dir.h"

#include "base/file.h"
#include "base/log.h"
#include "nostr/nip19.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static void make_parents(const char *path)
{
    char parent[PATH_MAX];
    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/')) && slash[1];) {
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        mkdir(parent, 0755); /* a failure shows when the directory itself is made */
    }
}

int state_dir_lock(const char *path, struct buffer *error)
{
    make_parents(path);
    int directory = mkdir(path, 0700) == 0 || errno == EEXIST
                        ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
                        : -1;
    if (directory >= 0 && flock(directory, LOCK_EX | LOCK_NB) == 0)
        return directory;
    if (errno == EWOULDBLOCK)
        buffer_printf(error, "another sankid is already running on the state directory %s", path);
    else
        buffer_printf(error, "cannot use the state directory %s: %s", path, strerror(errno));
    if (directory >= 0)
        close(directory);
    return -1;
}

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

static struct signer *signer_of(struct text text)
{
    text = text_without(text, BYTE_ORDER_MARK);
    size_t start = 0;
    while (start < text.size && isspace((uint8_t)text.bytes[start]))
        start++;
    while (text.size > start && isspace((uint8_t)text.bytes[text.size - 1]))
        text.size--;
    struct id secret;
    bool parsed =
        nip19_parse(&secret, NIP19_SECRET, (struct text){text.bytes + start, text.size - start});
    struct signer *signer = parsed ? signer_create(secret.bytes) : NULL;
    explicit_bzero(&secret, sizeof secret);
    return signer;
}

static struct signer *read_key(const char *path, struct buffer *error)
{
    char written[256];
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = file >= 0 ? read(file, written, sizeof written) : -1;
    struct signer *signer = size >= 0 ? signer_of((struct text){written, (size_t)size}) : NULL;
    if (size < 0)
        buffer_printf(error, "cannot read the key %s: %s", path, strerror(errno));
    else if (!signer)
        buffer_printf(error, "%s holds no secret key: expected 64 hex digits or an nsec", path);
    explicit_bzero(written, sizeof written);
    if (file >= 0)
        close(file);
    return signer;
}

struct signer *state_dir_key(const struct config *config, struct buffer *error)
{
    if (config->key_file)
        return read_key(config->key_file, error);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/key", config->state_dir);
    if (access(path, F_OK) != 0 && errno == ENOENT) {
        if (!create_key(config->state_dir, path)) {
            buffer_printf(error, "cannot create the key %s: %s", path, strerror(errno));
            return NULL;
        }
        log_line(LOG_INFO, "created the key %s", path);
    }
    return read_key(path, error);
}
