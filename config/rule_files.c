#include "config/rule_files.h"

#include "base/buffer.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct search {
    DIR *directory;
    struct buffer file;
    char hint[SANKI_ERROR_SIZE]; /* why the file that was probably meant is no use */
};

/* Stops once past the kernel's limit, which then refuses the document. Sets errno on failure. */
static bool read_file(int directory, const char *path, struct buffer *out)
{
    enum {
        CHUNK_SIZE = 1 << 16
    };
    int file = openat(directory, path, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? -1 : 1;
    buffer_clear(out);
    while (size > 0 && out->size <= SANKI_DOCUMENT_MAX) {
        char *room = buffer_room(out, CHUNK_SIZE);
        size = room ? read(file, room, CHUNK_SIZE) : -1;
        out->size += size > 0 ? (size_t)size : 0;
    }
    int cause = errno;
    if (file >= 0)
        close(file);
    errno = cause;
    return size >= 0;
}

static bool has_digest(struct search *search, const char *name, const char *wanted)
{
    int directory = dirfd(search->directory);
    struct stat status;
    char digest[SANKI_DIGEST_SIZE];
    char cause[SANKI_ERROR_SIZE];
    if (fstatat(directory, name, &status, 0) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size > SANKI_DOCUMENT_MAX)
        return false;
    if (!read_file(directory, name, &search->file))
        snprintf(cause, sizeof cause, "%s", strerror(errno));
    else if (sanki_document_digest(search->file.bytes, search->file.size, digest, cause))
        return strcmp(digest, wanted) == 0;
    if (strcasestr(name, ".json") || strcasestr(name, ".ggn"))
        snprintf(search->hint, sizeof search->hint, " (%.60s: %.80s)", name, cause);
    return false;
}

static const char *find_ggn(void *context, const char *digest, size_t *size)
{
    struct search *search = context;
    rewinddir(search->directory);
    for (const struct dirent *entry; (entry = readdir(search->directory));) {
        if (has_digest(search, entry->d_name, digest)) {
            search->hint[0] = '\0';
            *size = search->file.size;
            return search->file.bytes;
        }
    }
    return NULL;
}

struct sanki_rules *rule_files_load(const char *manifest_path, char error[SANKI_ERROR_SIZE])
{
    struct buffer manifest = {0};
    struct search search = {0};
    struct sanki_rules *rules = NULL;
    char *path = strdup(manifest_path);
    if (path && read_file(AT_FDCWD, path, &manifest) &&
        (search.directory = opendir(dirname(path)))) {
        rules = sanki_rules_load(manifest.bytes, manifest.size, find_ggn, &search, error);
        closedir(search.directory);
        size_t used = strlen(error);
        snprintf(error + used, SANKI_ERROR_SIZE - used, "%s", search.hint);
    } else {
        snprintf(error, SANKI_ERROR_SIZE, "%s", strerror(errno));
    }
    free(path);
    buffer_finish(&manifest);
    buffer_finish(&search.file);
    return rules;
}
